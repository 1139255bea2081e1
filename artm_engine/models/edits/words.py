"""Banning words and allowing them again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from artm_engine.corpus.encoder import Encoder
from artm_engine.errors import SettingsError
from artm_engine.models.edits.bans import banned_rows
from artm_engine.models.fitted import Fitted
from artm_engine.models.fitting.scoring import carry_scores
from artm_engine.models.names.roster import Name
from artm_engine.scores.kernels import Ints
from artm_engine.scores.summary import main_phi
from artm_engine.scores.topics import top_words
from artm_engine.scores.view import TOP_WORDS
from artm_engine.text.documents import counted, listing
from artm_engine.text.phrase_keys import Keys, token_of
from artm_engine.text.phrase_settings import CHARACTER_MODALITY, ENTITY_MODALITY


def with_bans(fitted: Fitted, ban: Sequence[str], unban: Sequence[str], notes: list[str]) -> Fitted:
    """The same object if nothing changes. Training's own state is left alone, so `unban` can undo `ban`."""
    encoder, vocabulary = fitted.encoder, fitted.encoder.vocabulary
    before = set(banned_rows(fitted.roster.banned, vocabulary).tolist())
    added, unknown = _rows(encoder, ban)
    freed, strangers = _rows(encoder, unban)
    after = (before | set().union(*added.values())).difference(*freed.values())
    if unknown := [*unknown, *strangers]:
        notes.append(
            f"Ignored {counted(len(unknown), 'word')} that the model does not know: {listing(unknown)}."
        )
    if idle := [word for word, rows in freed.items() if not rows & before.union(*added.values())]:
        notes.append(f"Were not banned: {listing(idle)}.")
    if after == before:
        return fitted
    main = vocabulary.modalities[vocabulary.main]
    if sum(w < main.stop for w in after) == main.stop:
        raise SettingsError("that would ban every word of the model")
    for verb, rows in ("Banned", after - before), ("Allowed", before - after):
        if rows:
            notes.append(f"{verb} {counted(len(rows), 'term')}.")

    # A ban may be of a word that an earlier vocabulary had, and a later one may have again.
    banned = {
        name: sorted(
            {token for token in fitted.roster.banned.get(name, ()) if token not in ids}
            | {vocabulary.tokens[w] for w in after if ids.get(vocabulary.tokens[w]) == w}
        )
        for name, ids in vocabulary.ids.items()
    }
    gone = {vocabulary.tokens[w] for w in after}
    labels = {vocabulary.labels[w].casefold() for w in after}

    def is_clean(name: Name) -> bool:
        """A namer's text need not be made of the words that it rests on."""
        return gone.isdisjoint(name.tokens) and labels.isdisjoint(re.findall(r"\w+", name.text.casefold()))

    roster = replace(
        fitted.roster,
        banned={name: tokens for name, tokens in banned.items() if tokens},
        kept_names={t: name for t, name in fitted.roster.kept_names.items() if is_clean(name)},
        collocations=[each for each in fitted.roster.collocations if gone.isdisjoint(each.tokens)],
    )
    result = replace(fitted, roster=roster, progress=replace(fitted.progress), read_out=None)
    same = (_leading(result) == _leading(fitted)).all(axis=1)
    carry_scores(result, np.where(same, np.arange(len(same)), -1), same_model=False)
    return result


def _leading(fitted: Fitted) -> Ints:
    phi = main_phi(fitted.delivered, fitted.encoder.vocabulary)
    return np.sort(top_words(phi, fitted.state.width, TOP_WORDS), axis=1)


def _rows(encoder: Encoder, words: Iterable[str]) -> tuple[dict[str, set[int]], list[str]]:
    """Each known word's rows in every modality, with those of phrases that hold it; and the unknown words."""
    if not (words := [word for word in dict.fromkeys(words) if word]):
        return {}, []
    vocabulary, settings = encoder.vocabulary, encoder.text_settings
    spelled: dict[str, set[int]] = {}
    for name, ids in vocabulary.ids.items():
        made = encoder.from_text and (name == vocabulary.main or settings.adds_modality(name))
        for token, w in ids.items() if name != CHARACTER_MODALITY else ():
            label = vocabulary.labels[w].casefold()
            parts = [*token.split(), *(label.split() if name == ENTITY_MODALITY else ())] if made else []
            for key in token, label, *parts:
                spelled.setdefault(key, set()).add(w)
    found = {}
    for word in words:
        keys = {word, word.casefold()}
        if vocabulary.named and (row := encoder.word_id(word)) is not None:
            keys |= {vocabulary.tokens[row], vocabulary.labels[row].casefold()}
        for other in map(encoder.of_language, list(encoder.languages)[1:]):
            if (row := other.word_id(word)) is not None:
                keys.add(other.vocabulary.tokens[row])
        if encoder.from_text and settings.needs_order:
            keys.add(token_of(Keys(settings).grams([word])[0]))
        found[word] = set[int]().union(*(spelled.get(key, ()) for key in keys))
    return {word: rows for word, rows in found.items() if rows}, [word for word in words if not found[word]]
