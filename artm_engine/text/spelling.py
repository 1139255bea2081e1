"""One way to write a word, of the several that Unicode allows."""

import re
import unicodedata

INVISIBLE = "\u00ad\u200c\u200d\u2060"
APOSTROPHES = "'’ʼ"
HYPHENS = "-‐‑"
# Stress, the dot that İ leaves in lower case, and Arabic's optional vowels and stretching.
OPTIONAL_MARKS = "\u0300\u0301\u0307\u0640\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652"

_PLAIN = str.maketrans(
    {"ё": "е", "װ": "וו", "ױ": "וי", "ײ": "יי"}
    | dict.fromkeys(APOSTROPHES, "'")
    | dict.fromkeys(HYPHENS, "-")
    | dict.fromkeys(INVISIBLE + OPTIONAL_MARKS, "")
)
is_unusual = re.compile("[^а-я]").search


def fold(form: str) -> str:
    """Lower case, with one way to write each accent, apostrophe and hyphen, and with е for ё."""
    form = form.lower()
    if form.isascii() or not is_unusual(form):
        return form
    return unicodedata.normalize("NFKC", form).lower().translate(_PLAIN)


def column_key(name: str) -> str:
    """What the spellings of a column's name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
