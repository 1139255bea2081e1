"""A start whose topics span the languages. Clusters of the documents as they are would each keep to one."""

import numpy as np

from artm_engine.corpus.batch import Batch, recut
from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.languages.pairs import Pairs
from artm_engine.em.state import State
from artm_engine.em.translation.probabilities import DICTIONARY, Translator

# Unlikely translations would multiply the work, and tell the clusters little.
LEAST_PROBABILITY = 0.1


def with_translations(corpus: Corpus, state: State) -> Corpus:
    """Each document with its words' likely translations added."""
    from scipy.sparse import csr_array, eye_array

    pairs = Pairs.of(state.learned[DICTIONARY].values, corpus.vocabulary)
    weights = Translator(pairs, corpus.word_counts).usual
    spread = pairs.matrix(weights * (weights >= LEAST_PROBABILITY))
    spread = (spread + eye_array(pairs.n_words, dtype=np.float32)).tocsr()

    def translated(batch: Batch) -> Batch:
        counts = (
            csr_array((batch.counts, batch.words, batch.indptr), (batch.n_documents, pairs.n_words)) @ spread
        )
        return Batch(counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data)

    return corpus.recoded(list(recut(map(translated, corpus.batches))), corpus.encoder)
