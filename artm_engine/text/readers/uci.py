"""The UCI bag of words: a `docword` file of `document word count` lines, and a `vocab` file beside it."""

from collections.abc import Iterator

from artm_engine.errors import InputError
from artm_engine.text.decoding import filled_lines
from artm_engine.text.documents import Chunk
from artm_engine.text.files import File, malformed
from artm_engine.text.formats import Part
from artm_engine.text.readers.counts import modality_name
from artm_engine.text.readers.triples import Lines, Shape, is_size, read_triples


def read(part: Part, encoding: str | None, notes: list[str]) -> Iterator[Chunk]:
    _, docword, vocab = part
    assert vocab is not None
    lines = filled_lines(docword, encoding, notes)
    shape = _header(docword, lines)
    terms = [_term(vocab, *item) for item in filled_lines(vocab, encoding, notes)]
    if len(terms) != shape.words:
        raise InputError(
            f"{vocab} has {len(terms):,} words, but the header of {docword.name} says {shape.words:,}"
        )
    return read_triples(docword, lines, shape, terms)


def _header(file: File, lines: Lines) -> Shape:
    sizes: dict[str, int] = {}
    for what in ("documents", "words", "entries"):
        number, line = next(lines, (len(sizes) + 1, ""))
        if not is_size(line.strip()):
            raise malformed(file, number, f"expected the number of {what}, found {line.strip()[:40]!r}")
        sizes[what] = int(line.strip())
    return Shape(sizes["documents"], sizes["words"], sizes["entries"])


def _term(file: File, number: int, line: str) -> tuple[str, str]:
    token, *rest = line.split()
    if len(rest) > 1:
        raise malformed(file, number, f"expected a token and perhaps a modality, found {line.strip()[:40]!r}")
    return modality_name(rest[0] if rest else ""), token
