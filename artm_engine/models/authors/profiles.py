"""A fitted model's authors: their topics, their shares of documents, and a text's likely ones."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.em.authors.bylines import COUNTS, Shares, by_author, even_shares, living_psi
from artm_engine.em.authors.e_step import AuthorStep
from artm_engine.em.blocks import cut, make_blocks
from artm_engine.em.e_step import EStep
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, zeros
from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError
from artm_engine.regularizers.authors import AuthorTopics
from artm_engine.text.readers.columns import find_column

if TYPE_CHECKING:
    from artm_engine.models.fitted import Fitted, Scores

# An author may write on anything: this share of a text's words is put down to the collection at large.
STRAY = 0.2
# Comparing every text with every author would grow as the square of a collection.
MOST_CANDIDATES, MOST_SCORED = 10_000, 5000
CELLS_AT_ONCE = 2**24


def modality_of(column: str, vocabulary: Vocabulary) -> str:
    return find_column([column], list(vocabulary.modalities)) or column


class Profiles:
    """Arrays have a row for each token of the authors' modality, and `known` marks those with topics."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted, state, vocabulary = fitted, fitted.state, fitted.encoder.vocabulary
        described = (
            each if isinstance(each, dict) else each.model_dump() for each in fitted.settings.regularizers
        )
        if (own := next((each for each in described if each["kind"] == AuthorTopics.kind), None)) is None:
            raise SettingsError("this model has no authors: fit it with authors=COLUMN")
        self.regularizer = AuthorTopics.build(own)
        span = vocabulary.modalities[self.regularizer.modality]
        self.names = list(vocabulary.labels[span])
        self.psi, self.known = living_psi(state, len(self.names))
        self.n_tc = by_author(state, COUNTS, len(self.names))
        self.n_documents = state.n_w[span]

    def signed(self, corpus: Corpus) -> NDArray[np.bool_]:
        """Whether each document has a known author."""
        return np.diff(even_shares(corpus, self.regularizer.modality, self.known).indptr) > 0

    def shares(self, corpus: Corpus, workers: Workers) -> Shares:
        """Π over the known authors, as inference finds it."""
        fitted, state = self._fitted, self._fitted.delivered
        step = EStep(state, fitted.inference_regularization, corpus, workers, training=False).chosen()
        pi = even_shares(corpus, self.regularizer.modality, self.known)
        for block in make_blocks(corpus, state.weighting, Scratch()):
            entries = slice(pi.indptr[block.rows[0]], pi.indptr[block.rows[-1] + 1])
            if (pi.data[entries] < 1).any():
                theta = zeros(len(block), state.width)
                work = cut(block.by_document, theta.shape[1]), theta, fitted.settings.inference_passes
                pi.data[entries] = cast(AuthorStep, step).fit_shares(block, *work, restart=True)[1].data
        return pi

    def likeliest(self, corpus: Corpus, n: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """Documents × n: authors and p(c|d), from the words alone; −1 where there is no word to go by."""
        authors = np.flatnonzero(self.known)
        authors = np.sort(authors[np.argsort(-self.n_documents[authors], kind="stable")[:MOST_CANDIDATES]])
        n = min(n, len(authors))
        best, chances = np.full((len(corpus), max(n, 1)), -1), np.zeros((len(corpus), max(n, 1)))
        prior = np.log(np.maximum(self.n_documents[authors], 1e-9))
        for rows, n_dw, phi in self._texts(corpus) if n else ():
            likelihood = np.empty((n_dw.shape[0], len(authors)), np.float32)
            step = max(1, CELLS_AT_ONCE // max(1, len(phi)))
            for first in range(0, len(authors), step):
                p_wc = phi @ self._with_strays(self.psi[authors[first : first + step]]).T
                likelihood[:, first : first + step] = n_dw @ np.log(p_wc + np.float32(1e-30), out=p_wc)
            scores = likelihood + prior
            top = np.argpartition(-scores, n - 1, axis=1)[:, :n]
            top = np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1), kind="stable"), 1)
            best[rows] = np.where(np.diff(n_dw.indptr)[:, None] > 0, authors[top], -1)
            chances[rows] = np.take_along_axis(softmax(scores, axis=1), top, 1)
        return best, chances

    def scores(self, corpus: Corpus) -> Scores:
        """On the documents that have a word and a known author, or an even sample of them."""
        state, pi = self._fitted.state, even_shares(corpus, self.regularizer.modality, self.known)
        scores = {"sparsity_psi": float((self.psi[self.known, : state.n_topics] == 0).mean())}
        rows = np.flatnonzero(np.diff(pi.indptr))
        rows = rows[:: 1 + len(rows) // MOST_SCORED]
        signed, pi = corpus.subset(rows), pi[rows]
        best = self.likeliest(signed, 1)[0][:, 0]
        if not len(filled := np.flatnonzero(best >= 0)):
            return scores
        likelihood = n_tokens = 0.0
        for own, n_dw, phi in self._texts(signed):
            mixtures, entries = self._with_strays(pi[own] @ self.psi), n_dw.tocoo()
            for first in range(0, entries.nnz, step := max(1, CELLS_AT_ONCE // 8 // state.width)):
                d, w, counts = (x[first : first + step] for x in (entries.row, entries.col, entries.data))
                p = np.einsum("et,et->e", mixtures[d], phi[w])
                likelihood += float(counts @ np.log(p + 1e-30, dtype=np.float64))
            n_tokens += float(n_dw.sum(dtype=np.float64))
        return scores | {
            "author_accuracy": float(np.mean(pi[filled, best[filled]] > 0)),
            "author_perplexity": float(np.exp(-likelihood / n_tokens)),
        }

    def _with_strays(self, psi: Floats) -> Floats:
        return np.asarray((1 - STRAY) * psi + STRAY * self._fitted.state.shares, np.float32)

    def _texts(self, corpus: Corpus) -> Iterator[tuple[slice, Shares, Floats]]:
        """Some documents at a time: their rows, their counts of the main words that they use, and those Φ."""
        state, vocabulary, first = self._fitted.delivered, corpus.vocabulary, 0
        usable = state.phi.any(axis=1) & (state.n_w > 0)
        usable[vocabulary.modalities[vocabulary.main].stop :] = False
        step = max(1, CELLS_AT_ONCE // min(len(self.names), MOST_CANDIDATES))
        for batch in corpus.batches:
            for start in range(0, batch.n_documents, step):
                part = batch.take(slice(start, min(start + step, batch.n_documents)))
                kept = np.flatnonzero(usable[part.words])
                used = np.bincount(part.words[kept], minlength=len(usable)) > 0
                arrays: Any = (
                    part.counts[kept],
                    (used.cumsum() - 1)[part.words[kept]],
                    kept.searchsorted(part.indptr),
                )
                n_dw: Shares = csr_array(arrays, shape=(part.n_documents, int(used.sum())))
                yield slice(first, first := first + part.n_documents), n_dw, state.phi[used, : state.width]
