"""The frequency limits of each language, which go by its own documents."""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.building.frequencies import document_frequencies, usual_max_df, usual_min_df
from artm_engine.corpus.building.ready_made import screen
from artm_engine.corpus.languages.language import Language
from artm_engine.corpus.phrases.enrichment import Enriched
from artm_engine.corpus.tokens import Terms
from artm_engine.errors import InputError
from artm_engine.schema import validate
from artm_engine.text.documents import counted
from artm_engine.text.normaliser import Normaliser
from artm_engine.text.settings import TextSettings


def limit_languages(
    enriched: Enriched, kept: NDArray[np.bool_], main: TextSettings, from_text: bool, notes: list[str]
) -> tuple[NDArray[np.bool_], dict[str, Language]]:
    """The terms to keep, and the languages that have any. `kept` has the main language's limits already."""
    tokens, kept, languages = enriched.tokens, kept.copy(), {}
    terms = tokens.terms
    modality = np.array(terms.modality)
    for name, description in terms.languages.items():
        words = modality == terms.names.index(name)
        frequency, n_documents = document_frequencies(tokens, words)
        language = validate(Language, description | {"documents": n_documents})
        if not n_documents and language.column:
            raise InputError(f"the column '{language.column}', given as parallel, has no words")
        if name != terms.main:
            min_df = main.min_df or (usual_min_df(n_documents) if from_text else 1)
            max_df = main.max_df or (
                usual_max_df(tokens, words, frequency, n_documents) if from_text else 1.0
            )
            language = language.model_copy(update={"min_df": min_df, "max_df": max_df})
            rare, common = frequency < min_df, frequency > max_df * n_documents
            enriched.spare_phrases(rare, common)
            within = ~(rare | common) & (frequency > 0)
            spelled, shares = list(compress(terms.tokens, words)), frequency[words] / max(1, n_documents)
            kept[words] = _by_word_lists(spelled, shares, within[words], language.settings(main), from_text)
        if size := int(kept[words].sum()):
            languages[name] = language
        told = f"has {counted(n_documents, 'document')} and {counted(size, 'word')}"
        notes.append(f"The language {language.name!r} {told}{'' if size else ', so it is left out'}.")
    return kept, languages if len(languages) > 1 else {}


def _by_word_lists(
    tokens: list[str],
    shares: NDArray[np.float64],
    kept: NDArray[np.bool_],
    settings: TextSettings,
    from_text: bool,
) -> NDArray[np.bool_]:
    if from_text:
        return kept | np.fromiter(map(Normaliser(settings).kept_tokens.__contains__, tokens), np.bool_)
    return screen(Terms([""], "", [0] * len(tokens), tokens, tokens), shares, 0, kept, settings)[0]
