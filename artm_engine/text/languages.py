"""The languages that have rules, and the scripts that they are written in."""

import re
from bisect import bisect

AUTO, NONE = "auto", "none"
LATIN, CYRILLIC, HAN, OTHER = "Latin", "Cyrillic", "Han", "other"

# Names and ISO 639-1 codes by script. A script's first language is the one assumed without evidence.
_LISTED = {
    LATIN: "english:en basque:eu catalan:ca czech:cs danish:da dutch:nl esperanto:eo estonian:et finnish:fi "
    "french:fr german:de hungarian:hu indonesian:id irish:ga italian:it lithuanian:lt norwegian:no polish:pl "
    "portuguese:pt romanian:ro serbian:sr sesotho:st spanish:es swedish:sv turkish:tr",
    CYRILLIC: "russian:ru serbian:sr",
    "Greek": "greek:el",
    "Armenian": "armenian:hy",
    "Hebrew": "yiddish:yi",
    "Arabic": "arabic:ar persian:fa",
    "Devanagari": "hindi:hi nepali:ne",
    "Tamil": "tamil:ta",
    HAN: "chinese:zh",
}
BY_SCRIPT = {script: re.findall(r"(\w+):", listed) for script, listed in _LISTED.items()}
_BY_CODE: dict[str, str] = {
    code: name for name, code in re.findall(r"(\w+):(\w+)", " ".join(_LISTED.values()))
}
LANGUAGES = sorted(_BY_CODE.values())

# Where each stretch of code points starts.
_BLOCKS = {
    "\0": LATIN,
    "\u0370": "Greek",
    "\u0400": CYRILLIC,
    "\u0530": "Armenian",
    "\u0590": "Hebrew",
    "\u0600": "Arabic",
    "\u0700": OTHER,
    "\u0900": "Devanagari",
    "\u0980": OTHER,
    "\u0b80": "Tamil",
    "\u0c00": OTHER,
    "\u1e00": LATIN,
    "\u1f00": "Greek",
    "\u2000": OTHER,
    "\u3400": HAN,
    "\ua000": OTHER,
    "\U00020000": HAN,
    "\U00032400": OTHER,
}
_STARTS, _SCRIPTS = list(_BLOCKS), list(_BLOCKS.values())


def script_of(word: str) -> str:
    """The script of a word's first character."""
    return _SCRIPTS[bisect(_STARTS, word) - 1]


def canonical(setting: str) -> str:
    """`RU, en` as `russian+english`."""
    written: list[str] = re.split(r"[\s+,]+", setting.strip().lower())
    names = [_BY_CODE.get(name, name) for name in written]
    if names in ([AUTO], [NONE]):
        return names[0]
    for name in names:
        if name not in LANGUAGES:
            raise ValueError(
                f"no rules for {name!r}; use auto, none, or one or more of {', '.join(LANGUAGES)}"
            )
    return "+".join(dict.fromkeys(names))


def by_script(setting: str) -> dict[str, list[str]]:
    """The languages that a setting gives to each script. The first of them reduces its words."""
    if setting == AUTO:
        return {script: names[:1] for script, names in BY_SCRIPT.items()}
    named = setting.split("+")
    chosen = {script: [name for name in named if name in names] for script, names in BY_SCRIPT.items()}
    # Serbian has two scripts, so it gives way to a language that has only this one.
    return {script: sorted(names, key="serbian".__eq__) for script, names in chosen.items() if names}
