"""The documents that gates are judged on, as plain words that any version can be given."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from artm_engine import Corpus
from artm_engine.corpus.batch import Batch, Derived, concatenate, recut
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.identity import CONTENT, hash_strings
from artm_engine.corpus.tokens import Terms, Tokens
from artm_engine.corpus.updates.memory import Memory, hash_terms
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.models.artm import ARTM
from artm_engine.models.declaration import uses
from artm_engine.models.edits.bans import banned_rows
from artm_engine.text.metadata import DocumentTable

ONE_IN = 10
MOST_DOCUMENTS = 2000


def is_held_out(corpus: Corpus) -> NDArray[np.bool_]:
    """By content alone, so that every version, on any day, sets the same documents aside."""
    return np.asarray(corpus.identities[:, CONTENT] % np.uint64(ONE_IN) == 1)


def sample_of(*parts: tuple[Corpus, NDArray[np.bool_]]) -> Corpus:
    """The marked documents of several corpora, each once, over the words of them all.

    Past `MOST_DOCUMENTS`, those with the least hashes stay, which is an even sample of all that were given.
    """
    numbers: dict[str, int] = {}
    labels: list[str] = []
    nothing = Batch(np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))
    pieces, identities = [nothing], [np.zeros((0, 2), np.uint64)]
    for corpus, marked in parts:
        rows = np.flatnonzero(marked & (corpus.identities[:, CONTENT] > 0))
        chosen = corpus.subset(rows[_least(corpus.identities[rows])])
        tokens = chosen.unfiltered or Tokens(Terms.of(chosen.vocabulary), chosen.batches)
        terms = tokens.terms
        is_text = [name in (terms.main, *corpus.encoder.languages) for name in terms.names]
        if terms.language is not None and len(chosen):
            tokens = corpus.encoder.boilerplate.remove(tokens, keep_order=False)
        for batch in tokens.batches:
            ids = np.full(len(terms.tokens), -1, np.int32)
            for i in np.unique(batch.words).tolist():
                if is_text[terms.modality[i]]:
                    ids[i] = numbers.setdefault(terms.tokens[i], len(numbers))
                    labels += [terms.labels[i]] * (len(numbers) - len(labels))
            bag = Batch(batch.indptr, batch.words, batch.counts)
            pieces.append(bag.renumber(ids, slice(0, len(numbers)), len(numbers)))
        identities.append(chosen.identities)
    everyone = np.concatenate(identities)
    rows = _least(everyone)
    whole = concatenate(pieces).take(rows)
    used, words = np.unique(whole.words, return_inverse=True)
    spelled = list(numbers)
    vocabulary = Vocabulary([spelled[w] for w in used.tolist()], [labels[w] for w in used.tolist()])
    batches = list(recut([Batch(whole.indptr, words.astype(np.int32), whole.counts)]))
    return Corpus(
        batches, Encoder(vocabulary), DocumentTable(len(rows)).frame, identities=everyone[rows].copy
    )


def reads_order(model: ARTM) -> bool:
    """Whether an update needs more of a document than the counts of its words."""
    in_e_step = model.fitted_.inference_regularization.needs_order
    return in_e_step or model.encoder_.text_settings.needs_order or uses(model.settings_, "word_network")


def as_bags(corpus: Corpus) -> Corpus:
    """The same documents without the order of their words. Boilerplate is known by that, so it goes now."""

    def bag(batch: Batch) -> Batch:
        entries = np.lexsort((batch.words, np.repeat(np.arange(batch.n_documents), np.diff(batch.indptr))))
        return Batch(batch.indptr, batch.words[entries], batch.counts[entries])

    def unfiltered() -> Tokens | None:
        tokens = corpus.unfiltered and corpus.encoder.boilerplate.remove(corpus.unfiltered)
        return tokens and replace(tokens, batches=Derived(tokens.batches, bag))

    batches, identities = Derived(corpus.batches, bag), corpus.identities.copy
    return Corpus(
        batches, corpus.encoder, corpus.documents.clone, unfiltered=unfiltered, identities=identities
    )


def _least(identities: NDArray[np.uint64]) -> NDArray[np.intp]:
    return np.unique(identities[:, CONTENT], return_index=True)[1][:MOST_DOCUMENTS]


@dataclass(frozen=True)
class Reading:
    """A sample's words as one model takes them."""

    ids: NDArray[np.int32]
    """Each word's row of Φ, or −1 if the model has not learned it."""
    ignored: NDArray[np.bool_]
    """The words that it leaves out on purpose: stop words, banned words and those that are too common."""

    @classmethod
    def of(cls, model: ARTM, sample: Corpus) -> "Reading":
        fitted, words = model.fitted_, sample.vocabulary
        encoder = fitted.encoder
        known: dict[str, int] = {}
        # Where two languages have one token, it is taken for the earlier one's.
        for name in reversed(list(encoder.languages) or [encoder.vocabulary.main]):
            known |= encoder.vocabulary.ids[name]
        ids = np.array([known.get(token, -1) for token in words.tokens], np.int32)
        unknown = np.flatnonzero(ids < 0)
        keys = [words.tokens[w] for w in unknown.tolist()]
        if encoder.from_text:
            keys = [encoder.token_for(words.labels[w]) or "" for w in unknown.tolist()]
            ids[unknown] = [known.get(key, -1) for key in keys]
        ignored = np.isin(ids, banned_rows(fitted.roster.banned, encoder.vocabulary))
        ignored[unknown] |= (hash_strings(keys) == 0) | _too_common(fitted.memory, encoder, keys)
        ids[ignored | (fitted.state.n_w[ids] == 0)] = -1
        return cls(ids, ignored)


def _too_common(memory: Memory, encoder: Encoder, tokens: list[str]) -> NDArray[np.bool_]:
    sizes = {name: each.documents for name, each in encoder.languages.items()}
    common = np.zeros(len(tokens), np.bool_)
    for name, size in (sizes or {encoder.vocabulary.main: len(memory.documents)}).items():
        hashes = hash_terms([name], np.zeros(len(tokens), np.intp), tokens)
        common |= memory.recall(hashes)[0] > (encoder.of_language(name).text_settings.max_df or 1) * size
    return common
