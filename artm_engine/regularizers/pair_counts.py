"""What the regularizers of co-occurrence share: which pairs are counted, and in which corpus."""

from collections.abc import Callable, Hashable
from pathlib import Path
from threading import RLock
from typing import Annotated, Any, TypeVar
from weakref import WeakKeyDictionary

from pydantic import Field

from artm_engine.corpus.corpus import Corpus
from artm_engine.errors import InputError, SettingsError
from artm_engine.regularizers.base import Regularizer

USUAL_WINDOW = 10
# Of one corpus. A sweep over `window` or `most_words` asks for new ones in every trial.
MOST_KEPT = 8

T = TypeVar("T")

_derived: WeakKeyDictionary[Corpus, dict[Hashable, Any]] = WeakKeyDictionary()
_deriving = RLock()


def derived(corpus: Corpus, key: Hashable, compute: Callable[[], T]) -> T:
    """What `compute` gives, shared by every fit of one corpus."""
    with _deriving:
        known = _derived.setdefault(corpus, {})
        value: T = known.pop(key) if key in known else compute()
        known[key] = value
        if len(known) > MOST_KEPT:
            del known[next(iter(known))]
        return value


class CountsPairs(Regularizer):
    modalities: None = None
    window: Annotated[int, Field(ge=2, le=1000)] | None = None
    """Two words are near if they fit in a window of this many: by default 10, or a whole bag of words."""
    most_words: Annotated[int, Field(ge=2, le=1_000_000)] = 50_000
    """How many of the most frequent words it acts on."""
    corpus: Path | None = None
    """Other documents to count in. The model's `cooccurrence_corpus` sets it."""

    def check(self, corpus: Corpus) -> None:
        from artm_engine.corpus.cooccurrence import has_order

        super().check(corpus)
        if not has_order(self.source(corpus)) and self.window:
            raise SettingsError(
                f"{self.name} with window={self.window} needs word order, but {self.corpus or 'the input'} "
                "is a bag of words; give texts, or leave the window out to pair the words of whole documents"
            )

    def source(self, corpus: Corpus) -> Corpus:
        """The documents to count in, over the vocabulary of the training `corpus`."""
        if (path := self.corpus) is None:
            return corpus
        if not corpus.vocabulary.named:
            raise SettingsError(f"{self.name} cannot count in {path}: the training matrix has no tokens")
        other = derived(corpus, path, lambda: corpus.encoder.read(path))
        if not other.word_counts[corpus.vocabulary.modalities[corpus.vocabulary.main]].any():
            raise InputError(f"{path}, given for co-occurrence, has none of the training documents' words")
        return other

    def pairs(self, corpus: Corpus, **options: Any) -> Any:
        """`Pairs`, with the other `options` of `count_pairs`."""
        from artm_engine.corpus.cooccurrence import count_pairs

        return count_pairs(self.source(corpus), self.most_words, self.window or USUAL_WINDOW, **options)
