"""What is written comes back, and what is damaged is read or refused, for each parser of our own."""

import io
import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from scipy.io import mmwrite

from artm_engine.errors import InputError
from artm_engine.text.decoding import BLOCK_BYTES
from artm_engine.text.pieces import pieces
from artm_engine.text.readers.bigartm import batch_message
from artm_engine.text.readers.vowpal_wabbit import CHUNK_BYTES, USUAL_FORMS
from experiments import fuzz
from experiments.sample_files import batch_of, samples

SEEDED = settings(
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
MATRICES = arrays(np.int8, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 3))
ENDS = st.sampled_from(["\n", "\r\n", "\r"])
TOKENS = st.text("abя猫|:", min_size=1, max_size=3).filter(lambda token: token[0] != "|")
COUNTS = st.integers(0, 999) | st.floats(0, 1e20) | st.decimals(0, 99, places=3)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
)


@SEEDED
@given(
    st.lists(st.lists(st.tuples(st.sampled_from(["text", "who"]), TOKENS, COUNTS), max_size=5), min_size=1),
    ENDS,
)
def test_vowpal_wabbit_comes_back(load, documents, end):
    def field(modality, token, count):
        return f"|{modality}\t{token}" + ("" if count == 1 and ":" not in token else f":{count}")

    lines = [f"d:{d} " + " ".join(field(*entry) for entry in entries) for d, entries in enumerate(documents)]
    found = load("a.vw", end.join(lines))
    assert found.ids == [f"d:{d}" for d in range(len(documents))]
    assert found.bags == [[(m, token, np.float32(float(n))) for m, token, n in each] for each in documents]


def test_vowpal_wabbit_outgrows_its_table_and_its_chunk(load):
    tokens = [f"w{number}" for number in range(USUAL_FORMS + 1)]
    content = f"d {' '.join(tokens)}\r\n" + (" " * 999 + "\n") * (CHUNK_BYTES // 900)
    assert load("a.vw", content + "e x").bags == [[("text", w, 1) for w in tokens], [("text", "x", 1)]]
    with pytest.raises(InputError, match=f"line {CHUNK_BYTES // 900 + 2}: there is a count with no token"):
        load("a.vw", content + "e :2")


@SEEDED
@given(MATRICES, st.randoms(), ENDS)
def test_a_matrix_comes_back_from_every_format(load, matrix, rng, end):
    words = [f"w{w}" for w in range(matrix.shape[1])]
    rows = [[(w, int(row[w])) for w in np.flatnonzero(row).tolist()] for row in matrix]
    triples = [f"{d + 1} {w + 1} {n}" for d, row in enumerate(rows) for w, n in row]
    rng.shuffle(triples)
    market = io.BytesIO()
    mmwrite(market, sparse.coo_array(matrix.astype(float)), symmetry="general")
    files = {
        "docword.txt": end.join([*map(str, matrix.shape), str(len(triples)), *triples]),
        "a.mtx": market.getvalue().replace(b"\n", end.encode()),
        "a.ldac": end.join(" ".join([str(len(row)), *(f"{w}:{n}" for w, n in row)]) for row in rows),
        "a.batch": batch_of(
            [("@default_class", word) for word in words], dict(zip("abcdefgh", rows, strict=False))
        ),
    }
    for name, content in files.items():
        found = load(name, {name: content, "vocab.txt": end.join(words)})
        assert list(map(sorted, found.bags)) == [[("text", words[w], n) for w, n in row] for row in rows]


def test_matrix_market_by_term_and_without_words(load):
    content = "%%MatrixMarket matrix coordinate pattern general\n3 2 2\n3 1\n1 2\n"
    assert load("a.mtx", content).bags == [[("text", "2", 1)], [], [("text", "1", 1)]]
    found = load(".", {"a.vocab": "new york\nb\nc\n"})
    assert found.bags == [[("text", "c", 1)], [("text", "new york", 1)]]
    assert "Took the columns for documents" in found.notes


def test_an_old_bigartm_batch_keeps_its_tokens_in_fields(load):
    batch = batch_message()(token=[b"cat"])
    batch.item.add(id=7).field.add(token_id=[0], token_count=[3])
    found = load("a.batch", batch.SerializeToString())
    assert (found.ids, found.bags) == (["7"], [[("text", "cat", 3)]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ldac", "1 0:1\n2 0:1\n", "line 2: the line starts with '2', but has 1"),
        ("a.ldac", "1 2:1", "line 1: there is no word 2"),
        ("a.ldac", {"a.ldac": "0", "a.vocab": "a\n\nb"}, r"a\.vocab, line 2: a blank line"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n", "line 1: expected"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 0\n", "has 2 words"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 2 1\n1 3 1\n", "line 3: expected"),
        ("a.batch", b"\xff\xff", "cannot read"),
        ("a.batch", batch_of([("text", "a")], {"d": [(0, 1)], "e": [(1, 1)]}), "document 2 has an unlisted"),
        ("a.vw", "d\r\re |x:1e30 a:1e30", "line 3: .*not a finite"),
        ("a.json", '[{"text": "a"},\n{"text":\nb}]', r"line 2: not valid JSON \(Expecting value on line 3"),
        ("a.json", '[{"text": "a"}\n', "expected a comma or the array's end"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_malformed_record_is_named(load, tmp_path, name, content, message):
    (tmp_path / "vocab.txt").write_text("cat\ndog\n")
    with pytest.raises(InputError, match=message):
        load(name, content)


@SEEDED
@given(
    st.lists(st.tuples(st.text('a"\\\n]},я😀'), VALUES), min_size=2, max_size=4),
    st.integers(0, 99),
    st.booleans(),
)
def test_json_comes_back_wherever_a_block_ends(load, pairs, shift, in_array):
    records = [{"text": text, "extra": value} for text, value in pairs]
    content = json.dumps(records, indent=1) if in_array else "\n".join(map(json.dumps, records))
    assert load("a.json", " " * (BLOCK_BYTES - shift) + content).texts == [text for text, _ in pairs]


@SEEDED
@given(st.text("ab. \n\r猫"), st.just("paragraphs") | st.integers(1, 5))
def test_pieces_lose_no_text(text, size):
    found = pieces(text, size)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert size == "paragraphs" or max(len(piece.split()) for piece in found) <= size


@pytest.mark.parametrize("name", samples())
def test_damaged_files_are_read_or_refused_in_one_line(load, tmp_path, name):
    assert len(load(name, {name: samples()[name], "vocab.txt": "cat\ndog"}).ids) in (1, 2)
    assert {fuzz.outcome(*trial) for trial in fuzz.trials(name, 25, 0, tmp_path)} <= {"read", "refused"}
