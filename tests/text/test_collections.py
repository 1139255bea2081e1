"""Folders, patterns and archives."""

import gzip
import io
import lzma
import tarfile
import tempfile

import pytest
from backports import zstd

from artm_engine.errors import InputError
from artm_engine.text.files import FREE_BYTES
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.source import locate
from experiments.sample_files import docx_of, pdf_of, samples, tar_of, zip_of

TREE = {
    "pets/cats/a.html": "<title>Cats</title><style>p{}</style><p>ch<b>ase</b>&nbsp;mice<br>now<td>x<li>y",
    "pets/b.md": "---\nlayout: post\n---\n# Dogs\n\n[bark](http://a.b/c) *loudly*\n",
    "work/c.docx": docx_of("Отчёт", "R&D <b>"),
    "work/d.pdf": pdf_of("A long docu-", "ment"),
    "e.txt": "Plain",
    "work/photo.png": b"\x89PNG",
    "work/~$c.docx": b"\0",
}
WRAPPED = {f"./top/{name}": content for name, content in TREE.items()} | {"__MACOSX/._top": b"\0"}


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """Nothing is left in the temporary folder, or beside it."""
    folder = tmp_path_factory.mktemp("around") / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert list(folder.parent.rglob("*")) == [folder]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".", TREE),
        ("**/*", TREE),
        ("a.zip", zip_of(WRAPPED)),
        ("a.tar", tar_of(WRAPPED)),
        ("a.tgz", gzip.compress(tar_of(TREE))),
        ("a.tar.zst", zstd.compress(tar_of(TREE))),
        (".", {"README": "About", "a.zip": zip_of({"b.tar.xz": lzma.compress(tar_of(TREE))})}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_documents_read_the_same_however_they_were_packed(load, name, content):
    found = load(name, content)
    assert dict(zip(found.ids, found.texts, strict=True)) == {
        "e.txt": "Plain",
        "pets/b.md": "Dogs\n\nbark loudly",
        "pets/cats/a.html": "Cats\n\nchase mice nowx\n\ny",
        "work/c.docx": "Отчёт\n\nR&D <b>",
        "work/d.pdf": "A long document",
    }
    assert found.metadata == {
        "folder": [None, "pets", "pets/cats", "work", "work"],
        "folder_1": [None, "pets", "pets", "work", "work"],
        "folder_2": [None, None, "cats", None, None],
    }
    assert "'work/photo.png'" in found.notes


def test_a_subfolder_can_be_a_modality(load):
    found = load(".", {"a/1": "x", "b/2": "y"}, modalities="folder")
    assert found.bags == [[("folder", "a", 1)], [("folder", "b", 1)]]


def test_unreadable_and_scanned_files_are_named(load):
    found = load(".", {"a.txt": "fine", "b.pdf": b"%PDF cut", "c.pdf": pdf_of(), "d.docx": b"PK"})
    assert found.ids == ["a.txt", "c.pdf"]
    assert "Skipped 2 unreadable files: 'b.pdf', 'd.docx'" in found.notes
    assert "needs OCR first. In 1 file: 'c.pdf'" in found.notes
    with pytest.raises(InputError, match=r"cannot read .*b\.pdf"):
        load("b.pdf")


def test_several_tables_are_read_one_after_another(load):
    files = {
        "in [1]/a.csv": "body\n\nCats chase mice\n",
        "in [1]/b.csv": "n;body\n\n1;Yes\n",
        "in [1]/c.md": "About",
    }
    for name in ("in [1]/*.csv", "in [1]"):
        found = load(name, files)
        assert found.texts == ["Cats chase mice", "Yes"]
        assert found.metadata == {"file": ["a.csv", "b.csv"], "n": [None, "1"]}
        assert "Skipped 2 rows with nothing but blanks or the header again. In 2 files" in found.notes
        assert "set text to choose others. In" not in found.notes and "Took the column" in found.notes


def test_an_archive_may_hold_any_format(load):
    bag = {name: samples()[name] for name in ["docword.txt"]} | {"vocab.txt": "cat\ndog", "readme.txt": "Hi"}
    assert load("a.zip", zip_of(bag)).bags == [[("text", "cat", 2), ("text", "dog", 4)], [("text", "cat", 1)]]
    assert load("a.zip", zip_of({"all.txt": "a\nb"})).texts == ["a", "b"]
    assert load("a.zip", zip_of({"a.dat": "d cat"}), format="vw").ids == ["d"]


@pytest.mark.parametrize("encoding", ["cp866", "utf-8"])
def test_names_in_a_zip_need_not_declare_their_encoding(load, encoding):
    name = "Новости спорта/хоккей и футбол.txt"
    blank = b"x" * len(name.encode(encoding))
    packed = zip_of({blank.decode(): "a", "b.txt": "b"}).replace(blank, name.encode(encoding))
    assert load("a.zip", packed).ids == ["b.txt", name]


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zip_of), ("a.tar", tar_of)])
def test_no_name_leads_out_of_the_scratch_folder(load, scratch, name, pack):
    files = {"../../../up.txt": "a", f"{scratch.parent.as_posix()}/absolute.txt": "b", "..\\back.txt": "c"}
    assert sorted(load(name, pack(files)).texts) == ["a", "b", "c"]


def test_links_in_an_archive_are_not_followed(load, tmp_path):
    (tmp_path / "private").write_text("secret")
    packed = io.BytesIO(tar_of({"a.txt": "a", "b.txt": "b"}))
    with tarfile.open(fileobj=packed, mode="a") as archive:
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private")
        archive.addfile(link)
    found = load("a.tar", packed.getvalue())
    assert (found.texts, found.notes) == (["a", "b"], "Skipped 1 other file: 'link.txt'.\n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("*.csv", None, "no file matches"),
        (".", {"a.csv": "", "b.jsonl": ""}, "several formats.*set format to csv or jsonl"),
        ("a.zip", b"PK cut short", "cannot read"),
        ("a.zip", zip_of({"a.png": ""}), "holds no text files, only 'a.png'"),
        ("a.zip", zip_of({"d/a.csv": "id,text\n1,a,b"}), r"a\.zip/d/a\.csv, line 2"),
        ("a.tar", tar_of({"a": "a", "b": "b", "c": "c"})[:2100], "damaged or cut short"),
        (
            "a.zip",
            zip_of({"b.zip": zip_of({"c.zip": zip_of({"d.zip": zip_of(TREE)})})}),
            "nested past the limit",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_collection_is_refused(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(name, content)


def test_expansion_is_limited(load):
    lines = (b" " * 999_999 + b"\n") * (FREE_BYTES // 1_000_000 + 1)
    packed, third = zip_of({"word/document.xml": lines}), zstd.compress(lines[: len(lines) // 3])
    nested = zip_of({f"{number}.txt.zst": third for number in range(4)})
    for name, content in {
        "a.zip": packed,
        "a.docx": packed,
        "a.json.zst": zstd.compress(lines),
        "b.zip": nested,
    }.items():
        with pytest.raises(InputError, match=f"{name} expands past the limit"):
            load(name, content)


@pytest.mark.parametrize("name", ["in", "in/*", "in/**/*.txt"])
def test_the_digest_follows_every_file(tmp_path, name):
    folder = tmp_path / "in"
    folder.mkdir()
    changes = [
        lambda: (folder / "a.txt").write_text("a"),
        lambda: (folder / "b.txt").write_text("b"),
        lambda: (folder / "b.txt").write_text("c"),
        lambda: (folder / "b.txt").rename(folder / "c.txt"),
    ]
    digests = [change() and locate(tmp_path / name, ReadSettings()).digest() for change in changes]
    assert len(set(digests)) == len(changes)


@pytest.mark.parametrize(
    ("name", "changed"), [("a.zip", "a.zip"), ("a.ldac", "vocab.txt"), ("*.ldac", "vocab.txt")]
)
def test_the_digest_follows_archives_and_word_lists(tmp_path, name, changed):
    (tmp_path / "a.ldac").write_text("1 0:1")
    digests = set()
    for word in ("cat", "dog"):
        (tmp_path / changed).write_bytes(zip_of({"a.txt": word}))
        digests.add(locate(tmp_path / name, ReadSettings()).digest())
    assert len(digests) == 2
