"""Matrix Market in coordinate form, as gensim, SciPy and R write it. SciPy's reader would not stream."""

from collections.abc import Iterator

from artm_engine.errors import InputError
from artm_engine.text.decoding import filled_lines
from artm_engine.text.documents import Chunk
from artm_engine.text.files import malformed
from artm_engine.text.formats import Part
from artm_engine.text.readers.counts import unnamed_words_note, word_list
from artm_engine.text.readers.triples import Shape, is_size, read_triples

BANNERS = {
    f"%%matrixmarket matrix coordinate {field} general"
    for field in ("real", "double", "integer", "unsigned-integer", "pattern")
}


def read(part: Part, encoding: str | None, notes: list[str]) -> Iterator[Chunk]:
    _, file, vocabulary = part
    lines = filled_lines(file, encoding, notes)
    number, line = next(lines, (1, ""))
    if (banner := " ".join(line.lower().split())) not in BANNERS:
        expected = "'%%MatrixMarket matrix coordinate real general', a sparse matrix with all its entries"
        raise malformed(file, number, f"expected {expected}, found {line.strip()[:60]!r}")
    lines = (item for item in lines if not item[1].lstrip().startswith("%"))
    number, line = next(lines, (number + 1, ""))
    if len(sizes := line.split()) != 3 or not all(map(is_size, sizes)):
        expected = "the numbers of rows, columns and entries"
        raise malformed(file, number, f"expected {expected}, found {line.strip()[:40]!r}")
    rows, columns, entries = map(int, sizes)
    if "pattern" in banner:
        lines = ((number, f"{line.rstrip()} 1") for number, line in lines)

    shape, terms = Shape(rows, columns, entries), None
    if vocabulary is None:
        notes.append(f"Took the rows for documents. {unnamed_words_note(file)}")
    elif len(terms := word_list(vocabulary, encoding, notes)) != columns:
        if len(terms) != rows:
            raise InputError(
                f"{vocabulary} has {len(terms):,} words, but {file.name} is {rows:,} × {columns:,}"
            )
        notes.append("Took the columns for documents, since the rows are as many as the words.")
        shape = Shape(columns, rows, entries, transposed=True)
    return read_triples(file, lines, shape, terms)
