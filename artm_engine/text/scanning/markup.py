"""Blanking out HTML, Markdown and BBCode inside a text. Every other character keeps its place."""

import html
import re
from html.entities import html5

from artm_engine.text.spelling import APOSTROPHES

# It counts as part of a word, and is left out of the word's spelling.
FILLER = "\u2060"

_BLOCK = (
    "article|aside|blockquote|body|br|caption|dd|details|div|dl|dt|figcaption|figure|footer|form|h[1-6]|head|"
    "header|hr|html|li|main|nav|ol|option|p|pre|section|summary|table|tbody|td|tfoot|th|thead|title|tr|ul"
)
_INLINE = (
    "a|abbr|address|audio|b|big|button|center|cite|code|col|colgroup|del|em|font|i|iframe|img|input|ins|"
    "kbd|label|link|mark|meta|nobr|noscript|picture|q|s|samp|script|select|small|source|span|strike|strong|"
    "style|sub|sup|svg|textarea|time|tt|u|var|video|wbr"
)
_NAME = r"[a-z][\w:-]*+"
_VALUE = r"""\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)"""
# Nothing here can run past the next opening of its own kind, so the time is linear in the text.
_TAG = re.compile(
    rf"""<(?:
        (script|style)\b[^<>]*+>(?:[^<]++|<(?!/?\1))*+</\1\s*+>
      | !--(?:[^<-]++|<(?!!--)|-(?!->))*+-->
      | (?:!doctype|\?xml)[^<>]*+> | !\[CDATA\[
      | /{_NAME}\s*+>
      | (?:{_BLOCK}|{_INLINE}|[a-z]++:[a-z]++)\s*+> | {_NAME}\s*+/>
      | {_NAME}(?:\s++{_NAME}(?!\s*+=))*+\s++{_NAME}{_VALUE}(?:\s*+{_NAME}(?:{_VALUE})?)*+[\s/]*+>
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_IS_BLOCK = re.compile(rf"</?(?:{_BLOCK})\b", re.IGNORECASE).match
_CLOSING = re.compile(r"</([a-zA-Z][\w:-]*+)>")
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,31};|nbsp)")
# As JSON and JavaScript write characters, which scraped text often keeps.
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})")
_BACKSLASHED = re.compile(r"(?<!\S)[^\s\\]*+\\\S*+")
# A backslash that starts no escape, or a folder called x64 or x86, marks a Windows path or a LaTeX formula.
_IS_LITERAL = re.compile(rf"(?!{_ESCAPE.pattern})\\[^\Wnrt]|(?<!\\x..)\\x(?:64|86)\b").search
_LINK_TARGET = re.compile(r"""\](?:\((?:[^\s()]|\([^\s()]*+\))++(?:\ "[^"\n]*+")?\)|\[[\w-]*+\](?!\[))""")
_BBCODE = re.compile(
    r"\[/?(?:b|i|u|url|img|quote|code|color|size|font|list|spoiler|center)(?:=[^\[\]\n]*+)?\]", re.IGNORECASE
)
_FENCE = re.compile(r"```[\w+#-]++(?=[ \t]*+\r?\n)")


def blank_markup(text: str) -> tuple[str, int]:
    """The text with spaces for its markup and characters for its entities, and how many pieces there were.

    `markup_signs` has to know how each kind starts.
    """
    pieces = 0
    if "&" in text:
        text, pieces = _ENTITY.subn(_character, text)
    if "\\" in text and (n := len(_ESCAPE.findall(text))):
        text = _BACKSLASHED.sub(_unescaped, text)
        pieces += n - len(_ESCAPE.findall(text))
    if "<" in text and _TAG.search(text):
        # A bare <name> may be a ticker or a type. It is a tag if HTML has it, or if the text closes it.
        closed = set(_CLOSING.findall(text))
        text, n = _TAG.subn(_tag_spaces, text)
        if closed:
            text = re.sub(r"<([\w:-]++)>", lambda tag: _spaces(tag) if tag[1] in closed else tag[0], text)
        pieces += n
    for sign, pattern in ("]", _BBCODE), ("]", _LINK_TARGET), ("```", _FENCE):
        if sign in text:
            text, n = pattern.subn(_spaces, text)
            pieces += n
    return text, pieces


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _tag_spaces(tag: re.Match[str]) -> str:
    """A blank line in place of a block's tag ends the sentence."""
    return ("\n\n" if _IS_BLOCK(tag[0]) else "").ljust(len(tag[0]))


def _character(entity: re.Match[str]) -> str:
    name, width = entity[1], len(entity[0])
    character = (html.unescape(f"&{name}") or " ") if name[0] == "#" else html5.get(name)
    return entity[0] if character is None else _padded(character, width)


def _unescaped(stretch: re.Match[str]) -> str:
    return stretch[0] if _IS_LITERAL(stretch[0]) else _ESCAPE.sub(_escaped, stretch[0])


def _escaped(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][2:], 16))
    # Past ASCII, an \x may be one byte of several.
    is_whole = character.isprintable() and (escape[0][1] == "u" or character.isascii())
    return _padded(character if is_whole else " ", len(escape[0]))


def _padded(character: str, width: int) -> str:
    if character.isalnum() or character == "\u00ad":
        return character.ljust(width, FILLER)
    if character in APOSTROPHES:
        return character.rjust(width, FILLER)
    # The bracket of an escaped tag has to touch the tag's name.
    return character.rjust(width) if character == "<" else character.ljust(width)
