"""Telling documents from a matrix of counts."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from artm_engine.corpus.corpus import Corpus
from artm_engine.corpus.encoder import Encoder
from artm_engine.models.sequences.settings import preprocessing_for
from artm_engine.models.supervision.settings import SupervisionSettings
from artm_engine.text.readers.frames import is_frame, plain
from artm_engine.text.readers.memory import read_texts


def as_corpus(X: Any, encoder: Encoder | None, recipe: str = "default") -> Corpus:
    """`X` as a corpus: over the encoder's vocabulary, or else read for `recipe` over its own."""
    if not isinstance(X, Corpus) and not is_documents(X):
        X = Corpus.from_matrix(X)
    if isinstance(X, Corpus):
        return encoder.encode(X) if encoder else X
    if encoder is None:
        return Corpus.from_texts(X, **preprocessing_for(recipe))
    # A frame is looked at for the columns that the model was trained on.
    chunks: Any = read_texts(X, usual=encoder.read_settings)
    return encoder.encode(chunks)


def with_answers(corpus: Corpus, y: object, settings: SupervisionSettings) -> Corpus:
    """The corpus with `y` as its column of labels or targets. An unsupervised model ignores `y`."""
    if y is None or not (settings.label or settings.target):
        return corpus
    from artm_engine.models.supervision.given import with_y

    return with_y(corpus, y, settings)


def is_documents(X: Any) -> bool:
    if is_frame(X):
        return not hasattr(X, "shape") or _has_strings(X)
    if hasattr(X, "tocsr") or len(getattr(X, "shape", ())) > 1:
        return False
    if isinstance(X, str | bytes | Iterator) or not hasattr(X, "__iter__"):
        return not hasattr(X, "__array__")
    # Missing and empty documents say nothing either way.
    first = next((item for item in map(plain, X) if item is not None and item != []), "")
    return _is_text(first) or isinstance(first, Mapping) or any(isinstance(item, str) for item in X)


def _has_strings(frame: Any) -> bool:
    if hasattr(frame, "get_columns"):
        return not all(dtype.is_numeric() or dtype.to_python() is bool for dtype in frame.dtypes)
    columns: Iterable[Any] = (column for _, column in frame.select_dtypes(exclude=["number", "bool"]).items())
    return any(_is_text(plain(value)) for column in columns for value in column)


def _is_text(value: Any) -> bool:
    """Whether this is a string or a list of tokens."""
    return isinstance(value[0] if isinstance(value, list) and value else value, str | bytes)
