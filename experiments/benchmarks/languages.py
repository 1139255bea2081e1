"""A held-out Bible chapter finds its translation: `python -m experiments.benchmarks.languages`.

236 chapters are held out, and no vocabulary or limit comes from them. Each language's text is given alone and
untagged, and ranks the other's 236 by Hellinger distance of Θ; both directions count. Fits take one thread
and are timed without the reading. topica gets our tokens, and its Φ gets our inference, which suits it better
than its own. Our defaults and its priors were chosen on other splits than these.
"""

import argparse
import io
import lzma
import time
from statistics import mean
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from artm_engine import ARTM, Corpus
from artm_engine.corpus.batch import concatenate
from artm_engine.explore.search.index import Index
from artm_engine.models.languages.retrieval import own_ranks
from artm_engine.regularizers.translation import WordTranslations
from experiments.benchmarks import libraries
from experiments.benchmarks.corpora import SHARED
from experiments.benchmarks.fitters.job import Documents
from experiments.benchmarks.tables import print_header, print_row

HELD_OUT, TOPICS, COLUMNS = 236, 100, ("text", "text_ru")
DICTIONARY = SHARED / "dict_en_ru" / "mueller_pairs.tsv.xz"
PEER_SWEEPS, PEER_SETTINGS = (10, 25, 50, 100), {"alpha": 0.5, "beta": 0.1}
UNALIGNED: dict[str, dict[str, Any]] = {
    "No dictionary": {},
    "The dictionary in the start alone": {"bilingual_dictionary": DICTIONARY, "dictionary_weight": 0},
    "`word_translations` (the default)": {"bilingual_dictionary": DICTIONARY},
    "`word_translations`, `shared: false`": {
        "bilingual_dictionary": DICTIONARY,
        "regularizers": [WordTranslations(shared=False)],
    },
    "`topic_translations`": {"bilingual_dictionary": DICTIONARY, "dictionary_by_topic": True},
}


def split(seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    content = lzma.decompress((SHARED / "bible_en_ru" / "bible_en_ru.jsonl.xz").read_bytes())
    chapters = pl.read_ndjson(io.BytesIO(content)).select("id", *COLUMNS)
    order = np.random.default_rng(seed).permutation(len(chapters))
    return chapters[order[HELD_OUT:]], chapters[order[:HELD_OUT]]


def first(a: NDArray[np.float32], b: NDArray[np.float32]) -> float:
    return float(np.mean(np.concatenate([own_ranks(a, b), own_ranks(b, a)]) == 1))


def fitted(corpus: Corpus, held_out: pl.DataFrame, topics: int, **options: Any) -> tuple[ARTM, float, float]:
    start = time.perf_counter()
    model = ARTM(topics, n_jobs=1, **options).fit(corpus)
    seconds = time.perf_counter() - start
    return model, seconds, first(*(model.transform(held_out[name].to_list()) for name in COLUMNS))


def searched(model: ARTM, held_out: pl.DataFrame) -> float:
    """The same task by `Index.rank`, which also uses the words' translations."""
    hits = []
    for queries, targets in COLUMNS, COLUMNS[::-1]:
        index = Index.build(model, held_out[targets].to_list(), ids=held_out["id"])
        hits += [
            index.rank(text, limit=1)["id"].to_list() == [name]
            for name, text in held_out["id", queries].rows()
        ]
    return mean(hits)


def peer(
    model: ARTM, corpus: Corpus, held_out: pl.DataFrame, sweeps: int, settings: dict[str, Any]
) -> tuple[float, float]:
    """`model` lends its inference, and loses its Φ."""
    counts = concatenate(corpus.batches)
    uses = counts.counts.astype(np.int64)
    indptr, words = np.append(0, uses.cumsum())[counts.indptr], np.array(corpus.vocabulary.tokens)
    documents = Documents(indptr, counts.words.repeat(uses), words, np.full(len(corpus), ""))
    options = {"topics": TOPICS, "seed": 0, "passes": sweeps, "settings": settings}
    options["second_language_from"] = corpus.vocabulary.modalities["text_ru"].start
    result = libraries.run("topica", "topica_polylingual", documents, options)
    model.fitted_.delivered.phi[:, :TOPICS] = result.phi.T
    return result.seconds, first(*(model.transform(held_out[name].to_list()) for name in COLUMNS))


def report(name: str, results: list[tuple[float, float]]) -> None:
    seconds, shares = zip(*results, strict=True)
    spread = f"{min(shares):.1%} to {max(shares):.1%}" if len(shares) > 1 else "split 0"
    print_row(name, f"{mean(shares):.1%}", spread, f"{mean(seconds):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    splits = list(map(split, range(arguments.splits)))
    parallel = [(Corpus.from_texts(training, parallel="text_ru"), held_out) for training, held_out in splits]
    fitted(*parallel[0], 2, max_passes=2)  # Loads the kernels.

    print_header("Parallel chapters", "Translation first", "Splits", "Fit, s")
    for topics in 20, 50, TOPICS, 200:
        report(f"{topics} topics", [fitted(*each, topics)[1:] for each in parallel])
    model, seconds, share = fitted(*parallel[0], TOPICS)
    report(f"{TOPICS} topics", [(seconds, share)])
    report(f"{TOPICS} topics, by search", [(seconds, searched(model, parallel[0][1]))])
    for sweeps in () if arguments.no_peer else PEER_SWEEPS:
        report(
            f"topica, {TOPICS} topics, {sweeps} sweeps", [peer(model, *parallel[0], sweeps, PEER_SETTINGS)]
        )

    print_header(
        f"Half the chapters in each language; chance is {1 / HELD_OUT:.1%}",
        "Translation first",
        "Splits",
        "Fit, s",
    )
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in UNALIGNED}
    for training, held_out in splits[:3]:
        is_english = pl.int_range(pl.len()) % 2 == 0
        halves = training.with_columns(
            text=pl.when(is_english).then("text"), text_ru=pl.when(~is_english).then("text_ru")
        )
        corpus = Corpus.from_texts(halves, parallel="text_ru")
        for name, options in UNALIGNED.items():
            results[name].append(fitted(corpus, held_out, TOPICS, **options)[1:])
    for name, own in results.items():
        report(name, own)


if __name__ == "__main__":
    main()
