"""Documents word by word, function words and punctuation included, as phrases are sought in them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from artm_engine.corpus.batch import JOINT_BITS, Batch, TokenOrder
from artm_engine.corpus.building.boilerplate import Boilerplate
from artm_engine.corpus.languages.language import Language
from artm_engine.corpus.phrases.frequent_grams import BARRIER, LINK, WORD, Stream
from artm_engine.corpus.phrases.gram_matching import Matcher, Matches
from artm_engine.corpus.phrases.gram_tree import SCRAMBLE
from artm_engine.corpus.tokens import Tokens
from artm_engine.errors import InputError
from artm_engine.schema import validate
from artm_engine.text.headwords import headword
from artm_engine.text.phrase_keys import DROPPED, PAUSE, Gram, Keys, is_dropped
from artm_engine.text.scanning.joints import LINE, WRITTEN, plain_joints
from artm_engine.text.settings import TextSettings

JOINT_MASK = (1 << JOINT_BITS) - 1
# Finding phrases takes several passes, so the streams of this many words are kept, at five bytes each.
KEPT_WORDS = 1 << 24


class RunningText:
    """Gives each batch as a `Stream`, whose symbols are places in `keys`.

    `normalised` says that the terms were made from raw text under these very settings, and so are keys.
    It is the main modality's text; `language` is that one's name, if there are several.
    """

    def __init__(
        self, tokens: Tokens, settings: TextSettings, boilerplate: Boilerplate, *, normalised: bool
    ) -> None:
        terms, key_of = tokens.terms, Keys(settings)
        self.batches, self.settings, main = tokens.batches, settings, terms.names.index(terms.main)
        self.modality = terms.main
        self.language: str = terms.languages.get(terms.main, {}).get("name", "")
        self.is_main = np.array(terms.modality) == main
        self._covered = boilerplate.finder(terms) if boilerplate.runs else None
        self._kept: dict[int, Stream] = {}
        self._room = KEPT_WORDS // max(1, len(terms.languages))
        if terms.forms is None:
            self._forms = terms.tokens
            self._term_of = np.where(self.is_main, np.arange(len(terms.tokens)), -1).astype(np.int32)
        else:
            self._forms, self._term_of = terms.forms, np.array(terms.form_terms, np.int32)

        self.keys = list(terms.tokens) if normalised else []
        self._symbols = {self.keys[i]: i for i in np.flatnonzero(self.is_main[: len(self.keys)]).tolist()}
        self._symbol_of = self._term_of.copy()
        others = np.flatnonzero(self._term_of < 0) if normalised else np.arange(len(self._forms))
        if terms.form_modalities:
            others = others[np.array(terms.form_modalities)[others] == main]
        first_other = len(self.keys)
        key = key_of.dropped if normalised else key_of
        self._symbol_of[others] = [self._number(key(self._forms[i])) for i in others.tolist()]
        self._blank = self._number(DROPPED)

        self.roles = np.full(len(self.keys), WORD, np.uint8)
        self.roles[first_other:][list(map(is_dropped, self.keys[first_other:]))] = BARRIER
        links, articles = ([self._symbols[k] for k in keys if k in self._symbols] for keys in key_of.links())
        self.roles[links + articles] = LINK
        self._is_article = np.zeros(len(self.keys), bool)
        self._is_article[articles] = True

    def __iter__(self) -> Iterator[Stream]:
        return map(self.stream, range(len(self.batches)))

    def stream(self, number: int) -> Stream:
        """A batch's symbols and joints. Boilerplate is a symbol that no phrase has."""
        if number in self._kept:
            return self._kept[number]
        wording = self._wording(self.batches[number])
        forms = wording.words >> JOINT_BITS
        symbols, joints = self._symbol_of.take(forms), (wording.words & JOINT_MASK).astype(np.uint8)
        if self._covered and (order := self.batches[number].order) and (gone := self._covered(order)).any():
            symbols[np.flatnonzero(self._term_of.take(forms) >= 0)[gone]] = self._blank
        # An article links only after a preposition: "head of the state", but not "head the state".
        articles = np.flatnonzero(self._is_article.take(symbols))
        loose = articles[self.roles[symbols[articles - 1]] != LINK]
        joints[loose] = np.minimum(joints[loose], LINE)
        if len(symbols) <= self._room:
            self._kept[number], self._room = (symbols, joints), self._room - len(symbols)
        return symbols, joints

    def words(self, number: int) -> TokenOrder:
        """The terms at the places of a batch's stream; negative where a word is dropped."""
        wording = self._wording(self.batches[number])
        terms = self._term_of.take(wording.words >> JOINT_BITS)
        if self._covered:
            terms[self.stream(number)[0] == self._blank] = -1
        return replace(wording, words=terms)

    def gram(self, symbols: Sequence[int]) -> Gram:
        return tuple(self.keys[symbol] for symbol in symbols)

    def possible(self, gram: Gram) -> bool:
        """Whether all its words occur."""
        return all(key in self._symbols or key == PAUSE for key in gram)

    def matcher(self, grams: Sequence[Gram]) -> Matcher:
        """For `possible` grams."""
        pause = len(self.keys)
        return Matcher([[self._symbols[k] if k != PAUSE else pause for k in gram] for gram in grams], pause)

    def labels(self, matches: Iterator[Matches]) -> dict[int, str]:
        """How to show each gram that occurs, given the matches in every batch."""
        spelt: dict[int, tuple[int, str]] = {}
        uses: dict[int, int] = {}
        for batch, found in zip(self.batches, matches, strict=True):
            words = self._wording(batch).words
            codes, first, counts = np.unique(_hashes(words, found), return_index=True, return_counts=True)
            rows = zip(
                codes.tolist(), counts.tolist(), *(part[first].tolist() for part in found), strict=True
            )
            for code, count, gram, start, end in rows:
                if code in uses:
                    uses[code] += count
                else:
                    uses[code], spelt[code] = count, (gram, self._spell(words[start:end]))
        spellings = defaultdict[int, dict[str, int]](dict)
        for code, (gram, spelling) in spelt.items():
            spellings[gram][spelling] = spellings[gram].get(spelling, 0) + uses[code]
        return {gram: headword(each) for gram, each in spellings.items()}

    def _spell(self, words: NDArray[np.int32]) -> str:
        head, *rest = words.tolist()
        tail = (WRITTEN[word & JOINT_MASK] + self._forms[word >> JOINT_BITS] for word in rest)
        return "".join([self._forms[head >> JOINT_BITS], *tail])

    def _number(self, key: str) -> int:
        if key not in self._symbols:
            self._symbols[key] = len(self.keys)
            self.keys.append(key)
        return self._symbols[key]

    def _wording(self, batch: Batch) -> TokenOrder:
        if batch.wording is not None:
            return batch.wording
        order = batch.order or TokenOrder(np.zeros_like(batch.indptr), np.zeros(0, np.int32))
        order = order.renumber(self._term_of)
        if len(order.words) != batch.counts[self.is_main.take(batch.words)].sum(dtype=float):
            raise InputError(
                "phrases and ngrams need the words in order, and this input is a bag of words without it; "
                "give raw text, token lists, or Vowpal Wabbit lines without counts"
            )
        return replace(order, words=order.words << JOINT_BITS | plain_joints(order.indptr))


def running_texts(
    tokens: Tokens, settings: TextSettings, boilerplate: Boilerplate, *, normalised: bool
) -> list[RunningText]:
    """The main language's, and then that of each other language that came as raw text."""
    terms, rules = tokens.terms, {tokens.terms.main: settings}
    for name, description in terms.languages.items() if terms.form_modalities else ():
        rules.setdefault(name, validate(Language, description).settings(settings))
    return [
        RunningText(tokens.in_language(name), own, boilerplate, normalised=normalised)
        for name, own in rules.items()
    ]


def _hashes(words: NDArray[np.int32], found: Matches) -> NDArray[np.int64]:
    """Equal for the matches that are written alike."""
    codes = words.take(found.starts).astype(np.int64) >> JOINT_BITS
    lengths = found.ends - found.starts
    for offset in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > offset)
        codes[longer] = (codes[longer] + 1) * SCRAMBLE + words.take(found.starts[longer] + offset)
    return codes * SCRAMBLE + found.grams
