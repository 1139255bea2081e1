"""Function words: closed classes only, so that no subject can vanish with them."""

from functools import cache
from pathlib import Path

from artm_engine.text.spelling import fold

FOLDER = Path(__file__).with_name("function_words")


@cache
def function_words(language: str) -> frozenset[str]:
    """The words of a language's file, in every form that is to be dropped."""
    lines = (FOLDER / f"{language}.txt").read_text("utf-8").splitlines()
    return frozenset(fold(word) for line in lines if not line.startswith("#") for word in line.split())
