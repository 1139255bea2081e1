import tempfile
from pathlib import Path

import numpy as np

from artm_engine import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.languages.language import Language
from artm_engine.corpus.languages.pairs import Pairs
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.translation.probabilities import DICTIONARY, PI, Translator
from artm_engine.regularizers.translation import TopicTranslations, WordTranslations
from tests.regularizers.objectives import WORDS, Case, small_corpus

SPANS = {"a": slice(0, 6), "b": slice(6, 11), "c": slice(11, 15)}
LISTED = [(0, 6, 11), (0, 7, None), (1, 7, 12), (2, 8, 12), (None, 9, 13), (3, None, 14)]
LINKED = np.zeros((15, 15))
for row in LISTED:
    LINKED[np.ix_(*2 * [[w for w in row if w is not None]])] = 1
np.fill_diagonal(LINKED, 0)

_folder = tempfile.TemporaryDirectory()
FILE = Path(_folder.name, "pairs.csv")
FILE.write_text(
    "a,b,c\n" + "".join(",".join("" if w is None else f"w{w}" for w in row) + "\n" for row in LISTED)
)


def trilingual() -> Corpus:
    corpus, languages = small_corpus(), {name: Language(name=name) for name in SPANS}
    return corpus.recoded(corpus.batches, Encoder(Vocabulary(WORDS, None, SPANS), languages=languages))


def pairs_of(held):
    pairs = Pairs.of(held.learned[DICTIONARY], held.corpus.vocabulary)
    assert [pairs.u.tolist(), pairs.w.tolist()] == np.array(LINKED.nonzero()).tolist()
    return pairs


def whole_counts(phi, theta, held):
    return (LINKED @ held.n_wt * np.log(phi)).sum()


def shared_counts(phi, theta, held):
    pairs, w_given_u = pairs_of(held), np.zeros((15, 15))
    w_given_u[pairs.u, pairs.w] = Translator(pairs, held.corpus.word_counts).usual
    return (w_given_u @ held.n_wt * np.log(phi)).sum()


def by_topic(phi, theta, held):
    pairs, pi = pairs_of(held), np.zeros((15, 15, 4))
    pi[pairs.u, pairs.w] = held.learned[PI]
    predicted = np.array([np.einsum("uwt,wt->ut", pi[:, span], phi[span]) for span in SPANS.values()])
    return (held.n_wt * np.log(np.where(predicted > 0, predicted, 1))).sum()


CASES = [
    Case(regularizer, objective, trilingual, {"bilingual_dictionary": FILE})
    for regularizer, objective in [
        (WordTranslations(tau=0.5, shared=False), whole_counts),
        (WordTranslations(tau=0.5), shared_counts),
        (TopicTranslations(tau=0.5), by_topic),
    ]
]
