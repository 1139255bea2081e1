"""A user's own tokenizer. Settings and saved models hold only its name."""

import hashlib
import inspect
import re
import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from artm_engine.errors import InputError, SettingsError
from artm_engine.text.documents import Numbering
from artm_engine.text.scanning.forms import Forms
from artm_engine.text.scanning.points import Points
from artm_engine.text.scanning.scanner import Scan, scan

Tokenizer = Callable[[str], Iterable[str]]
T = TypeVar("T", bound=Tokenizer)

_registered: dict[str, Tokenizer] = {}
# A function given without registering gets a name that no other process can give to another function.
_passed: dict[str, Tokenizer] = {}
_SENTENCE_END = re.compile(r"[.!?…]\s|[。！？]|\n\s*\n").search


def register_tokenizer(function: T, name: str | None = None) -> T:
    """Let experiment files and saved models name a function from a text to its tokens. Also a decorator."""
    _registered[name or _own_name(function)] = function
    return function


def name_of(function: Tokenizer) -> str:
    """The name by which this process finds the function again."""
    for name, known in (_passed | _registered).items():
        if known == function:
            return name
    name = f"{_own_name(function)}#{uuid.uuid4().hex[:8]}"
    _passed[name] = function
    return name


def find(name: str) -> Tokenizer:
    plain = name.partition("#")[0]
    function = _passed.get(name, _registered.get(plain))
    if function is None:
        raise SettingsError(
            f"the tokenizer {plain!r} is not registered: call register_tokenizer(function, {plain!r}), "
            "or name the plug-in that does"
        )
    return function


def version(name: str | None) -> str:
    """Changes with the tokenizer's source file. Where that cannot tell, it is never the same twice."""
    if name is None:
        return ""
    function = find(name)
    if inspect.isfunction(function) and not function.__closure__ and name in _registered:
        source = Path(function.__code__.co_filename)
        if source.is_file():
            place = ascii((function.__code__.co_firstlineno, function.__defaults__)).encode()
            return hashlib.sha256(source.read_bytes() + place).hexdigest()
    return uuid.uuid4().hex


def split(texts: list[str] | Points, tokenizer: str | None) -> Scan:
    """With the named tokenizer, or else the built-in one."""
    if tokenizer is None:
        return scan(texts)
    return _tokenize(tokenizer, texts.texts if isinstance(texts, Points) else texts)


def _tokenize(name: str, texts: Sequence[str]) -> Scan:
    """The tokenizer's tokens. One that is not in the text as such gets an empty span."""
    function, forms = find(name), Numbering[str]()
    indptr, rows = [0], list[tuple[int, int, int, int]]()
    for text in texts:
        lowered = text.lower()
        searched = lowered if len(lowered) == len(text) else text
        sentence = end = 0
        for token in _tokens(name, function, text):
            # Looking only a little ahead keeps a token that was rewritten from being found pages later.
            start = searched.find(token.lower(), end, end + len(token) + 200)
            if start < 0:
                rows.append((forms[token], sentence, end, end))
                continue
            sentence += end > 0 and _SENTENCE_END(text, end - 1, start) is not None
            end = min(start + len(token), len(text))
            rows.append((forms[token], sentence, start, end))
        indptr.append(len(rows))
    form_ids, sentences, starts, ends = np.array(rows, np.int32).reshape(-1, 4).T.copy()
    uses = np.bincount(form_ids).astype(np.int32)
    return Scan(np.array(indptr, np.int64), Forms.of(list(forms)), form_ids, uses, sentences, starts, ends)


def _tokens(name: str, function: Tokenizer, text: str) -> list[str]:
    name = name.partition("#")[0]
    try:
        result: Any = function(text) if text else []
        tokens = list(result) if isinstance(result, Iterable) and not isinstance(result, str) else None
    except Exception as error:
        raise InputError(f"the tokenizer {name!r} failed on {text[:40]!r}: {error!r:.200}") from error
    if tokens is None or not all(isinstance(token, str) for token in tokens):
        raise SettingsError(f"the tokenizer {name!r} must return a list of strings, not {result!r:.60}")
    return [token for token in tokens if token.strip()]


def _own_name(function: Tokenizer) -> str:
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")
