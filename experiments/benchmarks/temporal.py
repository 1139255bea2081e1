"""Time as a modality and its two regularizers, each beside the model without it; and the reading of dates.

Scores are means over seeds, on a held-out tenth of the documents.

    python -m experiments.benchmarks.temporal [--seeds N]
"""

import argparse
import time
from typing import Any

import numpy as np
import polars as pl

from artm_engine import ARTM, Corpus
from artm_engine.text.dates import dates_of
from experiments.benchmarks.corpora import SHARED
from experiments.benchmarks.tables import print_header, print_row
from experiments.demo import paragraphs

COLUMNS = {"ru_lenta_titles": "date", "reuters21578": "date", "nips": "year", "sotu": "year"}
MODELS: dict[str, dict[str, Any]] = {
    "no time": {"time": None},
    "time": {},
    "time_sparsing=0.1": {"time_sparsing": 0.1},
    "time_smoothing=0.2": {"time_smoothing": 0.2},
}
SCORES = "time_sparsity", "time_roughness", "time_perplexity", "heldout_perplexity"
SPELLINGS = "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S%.6f", "%b %d, %Y %I:%M:%S %p", "%d.%m.%Y %H:%M", "%s"


def regularizers(n_seeds: int) -> None:
    print_header("Corpus, 20 topics", "Model", *SCORES, "Events", "CPU s")
    for name, column in COLUMNS.items():
        corpus = (
            Corpus.from_texts(paragraphs())
            if name == "sotu"
            else Corpus.read(SHARED / name / f"{name}.jsonl.xz")
        )
        for label, options in MODELS.items():
            rows: list[Any] = []
            for seed in range(n_seeds):
                start = time.process_time()
                model = ARTM(n_topics=20, random_state=seed, n_jobs=1, time=column).set_params(**options)
                scores = model.fit(corpus, holdout=0.1).scores_
                events = (model.events()["kind"] == "event").sum() if model.time else np.nan
                rows.append(
                    [*(scores.get(each, np.nan) for each in SCORES), events, time.process_time() - start]
                )
            cells = (
                "" if np.isnan(mean) else f"{mean:.{4 if mean > 100 else 3}g}"
                for mean in np.mean(rows, axis=0)
            )
            print_row(name, label, *cells)


def reading() -> None:
    moments = pl.Series(
        "date", np.random.default_rng(0).integers(14 * 10**14, 17 * 10**14, 10**6).astype("M8[us]")
    )
    print_header("A million moments, written as", "CPU s")
    for pattern in SPELLINGS:
        written, start = moments.dt.strftime(pattern), time.process_time()
        dates_of(written)
        print_row(written[0], f"{time.process_time() - start:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    regularizers(parser.parse_args().seeds)
    reading()
