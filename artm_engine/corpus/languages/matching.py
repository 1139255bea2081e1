"""Giving a model's languages the words of a corpus that was read without them, or with others."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from artm_engine.corpus.languages.language import modality_of
from artm_engine.corpus.tokens import Terms

if TYPE_CHECKING:
    from artm_engine.corpus.encoder import Encoder

# Each outweighs any evidence that comes before it.
IN_MAIN_VOCABULARY, IN_THE_CORPUS_LANGUAGE = 10, 20


def by_language(encoder: Encoder, terms: Terms, names: list[str]) -> tuple[Terms, list[str]]:
    """The terms, and the model's names for their modalities. `names` has those by modality alone."""
    ours = encoder.languages
    if terms.languages:
        found = {name: modality_of(each["name"], ours) for name, each in terms.languages.items()}
        return terms, [found.get(own) or name for own, name in zip(terms.names, names, strict=True)]
    main, *others = ours
    if main not in names or set(others) & set(names):
        return terms, names
    words = np.flatnonzero(np.array(terms.modality) == names.index(main))
    evidence = encoder.identifier.evidence([terms.labels[i] for i in words.tolist()])
    if detected := modality_of((terms.language or "").split("+")[0], ours):
        own = evidence[list(ours).index(detected)]
        own[own > 0] += IN_THE_CORPUS_LANGUAGE
    known = encoder.vocabulary.ids[main]
    evidence[0] += IN_MAIN_VOCABULARY * np.array([terms.tokens[i] in known for i in words.tolist()], bool)
    modality, tokens = list(terms.modality), list(terms.tokens)
    for term, place in zip(words.tolist(), evidence.argmax(axis=0).tolist(), strict=True):
        if place and (token := encoder.of_language(others[place - 1]).token_for(terms.labels[term])):
            modality[term], tokens[term] = len(names) + place - 1, token
    return replace(terms, names=terms.names + others, modality=modality, tokens=tokens), names + others
