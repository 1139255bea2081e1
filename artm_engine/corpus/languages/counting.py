"""One pass over an input in several languages: each text goes through the lexicon of its own."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import Batch
from artm_engine.corpus.building.chunk_work import scan_texts
from artm_engine.corpus.building.counting import Counting
from artm_engine.corpus.identity import Hashes, identify
from artm_engine.corpus.languages.identification import Identifier
from artm_engine.corpus.languages.language import modality_of
from artm_engine.corpus.tokens import Terms
from artm_engine.text.documents import Chunk, counted, listing
from artm_engine.text.languages import LANGUAGES
from artm_engine.text.lexicon import Lexicon
from artm_engine.text.readers.versions import DIVIDER, UNTAGGED, Version, language_name
from artm_engine.text.scanning.points import Points
from artm_engine.text.scanning.scanner import Scan
from artm_engine.text.settings import MAIN_MODALITY, TextSettings

if TYPE_CHECKING:
    from artm_engine.corpus.encoder import Encoder

# In place of a modality, for a text in a language that the model lacks.
LEFT_OUT = "\0"


class LanguageCounting(Counting):
    """Sorts each chunk's texts by language. The main language's stay in the chunk.

    A subclass says which language a tag means.
    """

    def __init__(self, lexicon: Lexicon, settings: TextSettings) -> None:
        super().__init__(lexicon, settings)
        self._waiting = deque[dict[str, list[str]]]()
        self._whole_identities = [np.zeros((0, 2), np.uint64)]

    def modalities_of(self, tags: Counter[str]) -> dict[str, str | None]:
        """For each tag of a chunk, `MAIN_MODALITY`, one of `others`, `LEFT_OUT`, or None if unsure."""
        raise NotImplementedError

    def identifier(self) -> Identifier:
        """Of the main language, then `others`."""
        raise NotImplementedError

    def batches(self, chunks: Iterable[Chunk]) -> Iterator[Batch]:
        return super().batches(map(self._sorted, chunks))

    def identities(self) -> Hashes:
        return np.concatenate(self._whole_identities)

    def _other_texts(self) -> Iterator[tuple[str, Scan, NDArray[np.uint8] | None]]:
        for name, texts in self._waiting.popleft().items():
            yield name, *scan_texts(Points(texts), self._settings.tokenizer, self._settings.needs_order)

    def _sorted(self, chunk: Chunk) -> Chunk:
        self._whole_identities.append(identify(chunk))
        if not chunk.texts:
            return chunk
        documents = chunk.versions or [()] * chunk.size
        documents = [own or _untagged(text) for own, text in zip(documents, chunk.texts, strict=True)]
        by_tag = self.modalities_of(Counter(tag for own in documents for tag, _ in own))
        pieces = [(row, by_tag[tag], text) for row, own in enumerate(documents) for tag, text in own if text]
        names = [MAIN_MODALITY, *self.others]
        unsure = [text for _, name, text in pieces if name is None]
        guesses = iter(self.identifier().of_texts(self.lexicon.split(unsure)).tolist() if unsure else ())
        texts = {name: [""] * chunk.size for name in (*names, LEFT_OUT)}
        starts = [0] * chunk.size
        for row, name, text in pieces:
            own = texts[name := name or names[next(guesses)]]
            # The main language's words keep the offsets that they have in the whole text.
            gap = starts[row] - len(own[row]) if name == MAIN_MODALITY else bool(own[row])
            own[row] += "\n" * gap + text
            starts[row] += len(text) + len(DIVIDER)
        self._waiting.append({name: texts[name] for name in self.others if any(texts[name])})
        return replace(chunk, texts=texts[MAIN_MODALITY])


class KnownLanguages(LanguageCounting):
    """New documents, in a model's languages."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder.lexicon(), encoder.text_settings)
        self._encoder, self._strangers = encoder, Counter[str]()
        self.others = {name: encoder.of_language(name).lexicon() for name in list(encoder.languages)[1:]}

    def modalities_of(self, tags: Counter[str]) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for tag, n in tags.items():
            name = modality_of(tag, self._encoder.languages) if tag else None
            if name is None and language_name(tag) in LANGUAGES:
                name = LEFT_OUT
                self._strangers[language_name(tag)] += n
            found[tag] = MAIN_MODALITY if name == self._encoder.vocabulary.main else name
        return found

    def identifier(self) -> Identifier:
        return self._encoder.identifier

    def terms(self, main: str | None) -> Terms:
        if strangers := self._strangers:
            self.notes.append(
                f"Left out the words of {counted(strangers.total(), 'document')} in a language that the "
                f"model lacks: {listing(strangers)}."
            )
        ours = self._encoder.languages if self.from_text else {}
        described = zip([MAIN_MODALITY, *self.others], ours.values(), strict=False)
        return replace(super().terms(main), languages={name: each.model_dump() for name, each in described})


def _untagged(text: str) -> tuple[Version, ...]:
    return tuple((UNTAGGED, part) for part in text.split(DIVIDER))
