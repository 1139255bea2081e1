"""Finding phrases here and in gensim: `python -m experiments.benchmarks.phrases`. Times are CPU seconds.

"Find" gives both the same stems without stop words or punctuation, and ends with a list of phrases.
"Find and join" also rewrites the documents. gensim does that on the same stems. Ours is all that
`phrases=True` adds to reading the raw text, with its stop words, punctuation and the phrases' labels.
"""

import json
import lzma
import time
from functools import partial

import numpy as np

from artm_engine import Corpus
from artm_engine.corpus.building.frequencies import USUAL_MIN_DF
from artm_engine.corpus.phrases.frequent_grams import WORD
from artm_engine.corpus.phrases.phrasebook import collocations
from artm_engine.text.scanning.joints import plain_joints
from artm_engine.text.settings import TextSettings
from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.fitters.coherence_job import timed
from experiments.benchmarks.fitters.job import Documents
from experiments.benchmarks.tables import print_header, print_row

CORPORA = "20ng", "ru_rt"
REPEATS = 2
HEADER = "Corpus, stems", "Task", "Ours, s", "gensim, s", "Times faster"


def find(documents: Documents) -> int:
    stream = documents.tokens, plain_joints(documents.indptr)
    roles = np.full(len(documents.words), WORD, np.uint8)
    return len(collocations([stream], roles, TextSettings(), USUAL_MIN_DF))


def added_seconds(name: str) -> float:
    """The least time to read the corpus with phrases, less the least without."""
    with lzma.open(corpora.SHARED / corpora.FILES[name], "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    Corpus.from_texts(texts[:500], phrases=True)  # Compiles the kernels, or loads them.
    least = {False: np.inf, True: np.inf}
    for phrases in (False, True) * REPEATS:
        start = time.process_time()
        Corpus.from_texts(texts, phrases=phrases)
        least[phrases] = min(least[phrases], time.process_time() - start)
    return least[True] - least[False]


def main() -> None:
    print_header(*HEADER)
    for name in CORPORA:
        documents = corpora.load(name)
        joining = added_seconds(name)
        tasks = {"find": timed(partial(find, documents)).seconds, "find and join": joining}
        peer = libraries.run("gensim", "gensim_phrases", documents, {}).phi.tolist()
        for (task, ours), theirs in zip(tasks.items(), peer, strict=True):
            row = f"{name}, {len(documents.tokens):,} | {task} | {ours:.3f} | {theirs:.2f}"
            print_row(row, f"{theirs / ours:.1f}")


if __name__ == "__main__":
    main()
