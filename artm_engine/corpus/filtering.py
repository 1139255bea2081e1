"""Choosing the vocabulary among the terms of an input."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch, recut
from artm_engine.corpus.boilerplate import Boilerplate, find_boilerplate
from artm_engine.corpus.encoder import Encoder
from artm_engine.corpus.enrichment import enrich
from artm_engine.corpus.languages.language import Language
from artm_engine.corpus.phrasebook import Phrasebook, learn
from artm_engine.corpus.ready_made import screen
from artm_engine.corpus.tokens import Tokens
from artm_engine.corpus.vocabulary import Vocabulary
from artm_engine.errors import InputError
from artm_engine.text.documents import count_marked, counted, listing
from artm_engine.text.normaliser import Normaliser
from artm_engine.text.pipeline import ahead
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.settings import TextSettings

T = TypeVar("T")

USUAL_MIN_DF, DOCUMENTS_PER_MIN_DF = 5, 50
USUAL_MAX_DF, DOCUMENTS_FOR_MAX_DF = 0.5, 20
# If the usual limit takes most of the words of many documents, it is taking their subject.
HIGHER_MAX_DF, MOST_WORDS, MANY_DOCUMENTS = 0.9, 0.6, 0.1


@dataclass(frozen=True)
class Selection:
    """A vocabulary, the settings with their defaults resolved, and each term's word id or -1.

    `tokens` are the documents without their boilerplate, and with their phrases and n-grams.
    """

    vocabulary: Vocabulary
    settings: TextSettings
    new_ids: NDArray[np.int32]
    tokens: Tokens
    boilerplate: Boilerplate
    phrasebook: Phrasebook
    from_text: bool
    notes: list[str]
    languages: dict[str, Language]

    def encoder(self, read: ReadSettings) -> Encoder:
        return Encoder(
            self.vocabulary,
            read,
            self.settings,
            from_text=self.from_text,
            boilerplate=self.boilerplate,
            phrasebook=self.phrasebook,
            languages=self.languages,
        )

    def batches(self, notes: list[str]) -> Iterator[Batch]:
        """The documents over this vocabulary."""
        notes += self.notes
        tokens = self.tokens
        words = self.vocabulary
        main, empty = words.modalities[words.main], 0
        for batch in recut(
            _each(tokens.batches, lambda piece: piece.renumber(self.new_ids, main, len(words)))
        ):
            empty += int((np.diff(batch.indptr) == 0).sum())
            yield batch
        if empty:
            notes.append(f"Kept {counted(empty, 'document')} with no word of the vocabulary.")


def select(tokens: Tokens, settings: TextSettings, from_text: bool) -> Selection:
    """Apply the frequency limits to each language and what is made from the text; the rest stays whole."""
    terms, notes = tokens.terms, list[str]()
    settings = settings.model_copy(update={"language": terms.language or settings.language})
    boilerplate = find_boilerplate(tokens) if from_text and settings.drop_boilerplate else Boilerplate()
    if boilerplate.runs:
        notes.append(
            f"Dropped boilerplate, {boilerplate.share:.1%} of the words: passages repeated in many texts. "
            "`artm inspect` lists them; set drop_boilerplate to false to keep them."
        )
    if settings.entities and not from_text:
        raise InputError("entities are found in raw text, and this input is ready-made tokens")
    modality = np.array(terms.modality, np.int64)
    is_main = modality == terms.names.index(terms.main)
    frequency, n_documents = document_frequencies(boilerplate.remove(tokens, keep_order=False), is_main)
    if not n_documents:
        reason = "they are empty, or hold only stop words and numbers" if from_text else "every count is zero"
        raise InputError(f"the documents have no words: {reason}")

    text_min_df = settings.min_df or usual_min_df(n_documents)
    phrasebook = partial(learn, settings=settings, min_df=text_min_df, notes=notes)
    enriched = enrich(tokens, settings, boilerplate, phrasebook, normalised=from_text)
    if enriched.tokens.terms is not terms:
        terms = enriched.tokens.terms
        modality = np.array(terms.modality, np.int64)
        is_main = modality == terms.names.index(terms.main)
        frequency, _ = document_frequencies(enriched.tokens, is_main)
    is_added = np.array(list(map(settings.adds_modality, terms.names)))[modality]

    min_df, max_df = 1, 1.0
    if from_text:
        min_df = text_min_df
        max_df = settings.max_df or usual_max_df(enriched.tokens, is_main, frequency, n_documents)
    # Unless asked, a bag of words keeps even the words that it lists and never uses.
    rare = frequency < (settings.min_df or (min_df if from_text else 0))
    min_df, max_df = settings.min_df or min_df, settings.max_df or max_df
    common = frequency / n_documents > max_df
    rare[is_added] = frequency[is_added] < text_min_df
    if enriched.phrases:
        rare |= frequency == 0
    # A phrase has taken its words' places, so to drop it as rare would lose them.
    rare[list(enriched.phrases)] = common[list(enriched.listed)] = False
    kept = ~(rare | common)
    if not from_text:
        kept, remarks = screen(
            terms, np.where(is_main, frequency / n_documents, 0), n_documents, kept, settings
        )
        notes += remarks
    elif settings.keep_words:
        wanted = Normaliser(settings).kept_tokens
        kept |= np.array([token in wanted for token in terms.tokens])
    if not frequency[kept & is_main].any():
        raise InputError(_nothing_left(rare[is_main], common[is_main], min_df, max_df))
    if from_text and len(gone := np.flatnonzero(common & is_main & ~kept)):
        examples = listing([terms.labels[i] for i in gone[np.argsort(-frequency[gone], kind="stable")]], 5)
        notes.append(
            f"Dropped {counted(len(gone), 'word')} in over {max_df:.0%} of the documents "
            f"(max_df): {examples}."
        )

    kept, languages = kept | ~(is_main | is_added), dict[str, Language]()
    if terms.languages:
        from artm_engine.corpus.languages.limits import limit_languages

        kept, languages = limit_languages(enriched.tokens, kept, settings, from_text, notes)

    chosen: list[int] = []
    spans = {}
    for name in dict.fromkeys([terms.main, *terms.names]):
        members = np.flatnonzero((modality == terms.names.index(name)) & kept).tolist()
        if not members and (settings.adds_modality(name) or name in terms.languages):
            continue
        spans[name] = slice(len(chosen), len(chosen) + len(members))
        chosen += sorted(members, key=terms.tokens.__getitem__) if from_text else members
    notes += [
        f"Nothing was found often enough for the modality {name}, so there is none."
        for name in settings.modalities_asked
        if name not in spans
    ]
    new_ids = np.full(len(modality), -1, np.int32)
    new_ids[chosen] = np.arange(len(chosen))
    vocabulary = Vocabulary([terms.tokens[i] for i in chosen], [terms.labels[i] for i in chosen], spans)
    settings = settings.model_copy(update={"min_df": min_df, "max_df": max_df})
    return Selection(
        vocabulary,
        settings,
        new_ids,
        enriched.tokens,
        boilerplate,
        enriched.book,
        from_text,
        notes,
        languages,
    )


def usual_min_df(n_documents: int) -> int:
    return min(USUAL_MIN_DF, 1 + n_documents // DOCUMENTS_PER_MIN_DF)


def usual_max_df(
    tokens: Tokens, words: NDArray[np.bool_], frequency: NDArray[np.int64], n_documents: int
) -> float:
    max_df = USUAL_MAX_DF if n_documents >= DOCUMENTS_FOR_MAX_DF else 1.0
    common = words & (frequency > max_df * n_documents)
    return HIGHER_MAX_DF if _strips(tokens.batches, common, words, frequency) else max_df


def document_frequencies(tokens: Tokens, is_main: NDArray[np.bool_]) -> tuple[NDArray[np.int64], int]:
    """The number of documents that hold each term, and that hold any term of the main modality."""

    def count(batch: Batch) -> tuple[NDArray[np.int64], int]:
        indptr = batch.indptr
        if not is_main.all():
            indptr = np.flatnonzero(is_main.take(batch.words)).searchsorted(indptr)
        return np.bincount(batch.words, minlength=len(is_main)), int(np.count_nonzero(np.diff(indptr)))

    frequency, n_documents = np.zeros(len(is_main), np.int64), 0
    for by_term, n in _each(tokens.batches, count):
        frequency += by_term
        n_documents += n
    return frequency, n_documents


def _each(batches: Sequence[Batch], function: Callable[[Batch], T]) -> Iterator[T]:
    """The function's results in order. Threads also make the batches that are made on demand."""
    return ahead(partial(lambda i: function(batches[i]), i) for i in range(len(batches)))


def _strips(
    batches: Sequence[Batch],
    common: NDArray[np.bool_],
    is_main: NDArray[np.bool_],
    frequency: NDArray[np.int64],
) -> bool:
    """Whether many documents are made mostly of the common words."""
    if frequency[common].sum() <= MOST_WORDS * MANY_DOCUMENTS * frequency[is_main].sum():
        return False
    stripped = filled = 0
    for batch in batches:
        lost, had = (count_marked(each.take(batch.words), batch.indptr) for each in (common, is_main))
        stripped += int(np.count_nonzero(lost > MOST_WORDS * had))
        filled += int(np.count_nonzero(had))
    return stripped > MANY_DOCUMENTS * filled


def _nothing_left(rare: NDArray[np.bool_], common: NDArray[np.bool_], min_df: int, max_df: float) -> str:
    causes = []
    if rare.any():
        causes.append(f"{counted(int(rare.sum()), 'word')} in fewer than {min_df} documents (lower min_df)")
    if common.any():
        causes.append(f"{counted(int(common.sum()), 'word')} in over {max_df:.0%} of them (raise max_df)")
    return f"no word is left in the vocabulary: dropped {' and '.join(causes) or 'all as stop_words'}"
