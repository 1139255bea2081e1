import bz2
import csv
import gzip
import io
import json
import lzma

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from artm_engine.errors import InputError
from artm_engine.text.documents import MAX_DOCUMENT_CHARACTERS
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.source import locate

RUSSIAN = "Сегодня в Москве прошла большая выставка современного искусства"
CLEAN = f'id,text,year\n007,"Cats, dogs",1990\n1e5,{RUSSIAN},1991\n3,,1992\n'
QUICK = settings(
    derandomize=True,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture
def read(tmp_path):
    def read(name, content=None, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(locate(tmp_path / name, ReadSettings(**options)).chunks())

    return read


def bags(chunk):
    found = chunk.bags
    entries = [(*found.terms[t], w) for t, w in zip(found.entries, found.weights.tolist(), strict=True)]
    return [entries[start:stop] for start, stop in zip(found.indptr, found.indptr[1:], strict=False)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.CSV", CLEAN.replace("id,text", " ID , Text").rstrip()),
        ("a.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CLEAN.replace("\n", "\r")),
        ("a.csv", CLEAN.encode("utf-16")),
        ("a.csv", CLEAN.encode("cp1251")),
        ("a.csv", CLEAN.encode("koi8-r")),
        ("a.csv", "Text,,\nMade today,,\n,,\n" + CLEAN.replace("\n", "\n\n") + ",,\n"),
        ("a.csv", CLEAN.replace("\n", ",,\n")),
        ("a.csv", f"sep=;\nid;text;year\n007;Cats, dogs;1990\n1e5;{RUSSIAN};1991\n3;;1992\n"),
        ("a.tsv", f"id\ttext\tyear\n007\tCats, dogs\t1990\n1e5\t{RUSSIAN}\t1991\n3\t\t1992\n"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())),
        ("a.csv.bz2", bz2.compress(CLEAN.encode())),
        ("a.csv.xz", lzma.compress(CLEAN.encode())),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_a_table_reads_the_same_however_it_was_saved(read, name, content):
    chunk, _ = read(name, content)
    assert chunk.ids == ["007", "1e5", "3"]
    assert chunk.texts == ["Cats, dogs", RUSSIAN, ""]
    assert chunk.metadata == {"year": ["1990", "1991", "1992"]}


def test_commas_in_a_single_column_are_text(read):
    assert read("a.csv", 'text\nred, green\n""\n"a\nb"\n')[0].texts == ["red, green", "", "a\nb"]


def test_raw_tsv_can_start_with_a_quote(read):
    assert read("a.tsv", 'id\ttext\n1\t"Hi" he said\n', quotes=False)[0].texts == ['"Hi" he said']


def test_utf8_after_a_long_ascii_start(read):
    chunks = read("a.csv", "text\n" + ("word " * 100 + "\n") * 3000 + RUSSIAN)
    assert chunks[0].texts[-1] == RUSSIAN


def test_json_records_may_differ(read):
    lines = (
        '{"id": 1.10, "text": "a \\ud83d", "tags": ["x", 2]}\n\n{"ID": 7, "Text": NaN, "tags": "y"}\n{"n": 1}'
    )
    chunk, last = read("a.jsonl", lines, modalities="Tags")
    assert (chunk.ids, chunk.texts) == (["1.10", "7", None], ["a \ufffd", "", ""])
    assert bags(chunk) == [[("Tags", "x", 1), ("Tags", "2", 1)], [("Tags", "y", 1)], []]
    assert last.notes == ["Kept 1 record with no text field as empty."]


def test_a_cell_can_list_several_values(read):
    chunk, _ = read("a.csv", "text,tags\nhi,art; tax law;\n", modalities=["tags"], list_separator=";")
    assert bags(chunk) == [[("tags", "art", 1), ("tags", "tax law", 1)]]


def test_vowpal_wabbit_modalities_weights_and_last_line(read):
    chunk, _ = read("a.vw", "http://d:1 a b:2.5 |@who x | a|b |tag:2 t:3\n\nd2\nd3|@default_class 12:30:1\0")
    assert chunk.ids == ["http://d:1", "d2", "d3"]
    first = [("text", "a", 1), ("text", "b", 2.5), ("who", "x", 1), ("text", "a|b", 1), ("tag", "t", 6)]
    assert bags(chunk) == [first, [], [("text", "12:30", 1)]]


@pytest.mark.parametrize("name", ["docword.k.txt", "."])
def test_unsorted_uci_keeps_documents_whole(read, tmp_path, name):
    (tmp_path / "vocab.k.txt").write_text("cat\nann @who\n")
    (tmp_path / "docword.k.txt").write_text("3\n2\n3\n3 1 1\n1 1 2\n3 2 4")
    chunk, _ = read(name)
    assert chunk.ids == ["1", "2", "3"]
    assert bags(chunk) == [[("text", "cat", 2)], [], [("text", "cat", 1), ("who", "ann", 4)]]


def test_folder_is_read_recursively_and_strays_are_counted(read, tmp_path):
    (tmp_path / "sub").mkdir()
    files = {"b.txt": b"", "sub/a.TXT": RUSSIAN.encode("cp1251"), "c.txt.gz": gzip.compress(b"packed")}
    for name, content in {**files, ".DS_Store": b"\0", "p.png": b"\x89PNG", "core": bytes(range(32))}.items():
        (tmp_path / name).write_bytes(content)
    chunk, last = read(".")
    assert dict(zip(chunk.ids, chunk.texts, strict=True)) == {
        "b.txt": "",
        "c.txt.gz": "packed",
        "sub/a.TXT": RUSSIAN,
    }
    assert [note[:16] for note in last.notes] == ["Skipped 2 other ", "Skipped 1 unread", "Detected the enc"]


def test_a_readme_does_not_hide_the_data_file(read, tmp_path):
    (tmp_path / "README.txt").write_text("About")
    (tmp_path / "a.csv").write_text(CLEAN, "utf-8")
    assert read(".")[0].size == 3


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", None, {}, "does not exist"),
        (".", None, {}, "holds no text files"),
        ("a.bin", "x", {}, "set format"),
        ("a.csv", "", {}, "holds no documents"),
        ("a.csv", "id,text\n", {}, "holds no documents"),
        ("a.csv", "Report\nid;q;a\n1;a, b, c;d e\n", {}, "set text to one or more of 'q', 'a'$"),
        ("a.csv", "id;body\n1;a b\n", {"text": "txt"}, "no column 'txt'; set text to one of 'id', 'body'$"),
        ("a.csv", CLEAN, {"id": "key"}, "no column 'key'.*'year'"),
        ("a.csv", "text,text\na,b\n", {}, "two columns"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,c,d\n', {}, "line 4: 3 cells"),
        ("a.csv", "id,text\n1,a\nb\n", {}, "line 3: 1 cell "),
        ("a.csv", 'id,text\n1,"open\n2,b\n', {}, "line 2: bad quoting"),
        ("a.csv", CLEAN.encode("cp1251"), {"encoding": "utf-8"}, "not valid utf-8"),
        ("a.csv.xz", lzma.compress(CLEAN.encode())[:-20], {}, "cannot read"),
        ("a.csv.gz", CLEAN, {}, "cannot read"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', {}, "a.jsonl, line 2"),
        ("a.jsonl", '[["text"]]', {}, "line 1: expected a JSON object"),
        ("a.jsonl", '{"text": ["a"]}', {}, "line 1: 'text' holds a list"),
        ("a.jsonl", '{"text": ' + "[" * 50_000, {}, "nested too deeply"),
        ("a.jsonl", '{"body": 1}', {}, "no column 'text'.*'body'"),
        ("a.jsonl", '{"text": "a"}', {"modalities": "who"}, "no column 'who'"),
        ("a.vw", "d a\nd a:-1", {}, "line 2: the count -1 is negative"),
        ("a.vw", "d a:nan", {}, "not a finite"),
        ("a.vw", "d a:1e39", {}, "not a finite"),
        ("a.vw", "d a:b", {}, "not a number"),
        ("docword.txt", "1\n1\n0\n", {}, "needs its vocabulary"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_one_line(read, name, content, options, message):
    with pytest.raises(InputError, match=message) as caught:
        read(name, content, **options)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("docword", "message"),
    [
        ("1 1 1\n", "line 1: expected the number of documents"),
        ("1\n2\n1\n1 1 1\n", "has 1 words"),
        ("1\n1\n2\n1 1 1\n", "has 1 entries"),
        ("1\n1\n3\n1 1 1\n1 1 -2\n1 1 1\n", "line 5: the count -2 is negative"),
        ("1\n1\n1\n1 1 inf\n", "line 4.*not a finite"),
        ("1\n1\n2\n1 1 1\n1 0 1\n", "line 5: expected a document"),
        ("999999999999\n1\n1\n1 1 1\n", "over the limit"),
    ],
)
def test_bad_uci_is_named(read, tmp_path, docword, message):
    (tmp_path / "vocab.txt").write_text("cat\n")
    with pytest.raises(InputError, match=message):
        read("docword.txt", docword)


def test_an_endless_line_is_refused(read):
    with pytest.raises(InputError, match="line 1 is over the limit"):
        read("a.vw.gz", gzip.compress(b"a" * (MAX_DOCUMENT_CHARACTERS + 1), 1))


@QUICK
@given(st.lists(st.text('aя ,;\t|"\n\r', max_size=12), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_written_tables_come_back(read, texts, separator):
    table = io.StringIO()
    csv.writer(table, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(
        [("id", "text"), *enumerate(texts)]
    )
    assert read("a.csv", table.getvalue())[0].texts == texts
    assert read("a.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))[0].texts == texts


@QUICK
@pytest.mark.parametrize(
    ("name", "start"),
    [("a.csv", "id,text\n"), ("a.jsonl", '{"text":'), ("a.vw", ""), ("docword", "2\n1\n1\n")],
)
@given(junk=st.text('12 a:|,"\n\r{}[]-.e\0\ufeff\xa0', max_size=20))
def test_junk_is_read_or_refused_in_one_line(read, tmp_path, name, start, junk):
    (tmp_path / "vocab").write_text("cat\n")
    try:
        assert read(name, start + junk, encoding="utf-8")[0].size > 0
    except InputError as error:
        assert len(str(error).splitlines()) == 1


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_vowpal_wabbit_counts_its_lines_across_chunks(load, monkeypatch, end):
    monkeypatch.setattr("artm_engine.text.decoding.BLOCK_BYTES", 23)
    monkeypatch.setattr("artm_engine.text.readers.vowpal_wabbit.CHUNK_BYTES", 50)
    lines = "".join(f"d{d} кот:{d + 1} sun{end}" for d in range(30))
    assert load("a.vw", lines).bags == [[("text", "кот", d + 1), ("text", "sun", 1)] for d in range(30)]
    with pytest.raises(InputError, match="line 31: the count 'x'"):
        load("a.vw", f"{lines}last sun:x")
