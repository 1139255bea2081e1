import pytest

from artm_engine.errors import InputError
from artm_engine.text import decoding
from artm_engine.text.decoding import BLOCK_BYTES

RUSSIAN = "Сегодня в Москве прошла большая выставка современного искусства"
FRENCH = "Le café était très animé, et les élèves ont déjà mangé à côté"
CHINESE = "今天在北京举行了一场大型的现代艺术展览，吸引了许多观众前来参观"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (RUSSIAN, name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1251", "koi8-r")
        ),
        ("Привет всем друзьям", "cp1251"),
        (FRENCH, "cp1252"),
        ("Price £5", "cp1252"),
        ("It’s a “quoted” word", "cp1252"),
        (CHINESE, "gbk"),
        (CHINESE, "utf-16"),
    ],
)
def test_encodings_are_detected(load, text, encoding):
    table = load("a.csv", f"text\n{text}\n".encode(encoding))
    assert table.texts == [text]
    assert ("Detected the encoding" in table.notes) != encoding.startswith("utf")


@pytest.mark.parametrize("damage", [b"\xff", b"\x92", b"\xd0"])
@pytest.mark.parametrize(
    ("text", "encoding", "copies"),
    [(RUSSIAN, "utf-8", 1), (FRENCH, "utf-8", 1), ("One café", "utf-8", 1), (CHINESE, "utf-8", 20_000)],
)
def test_a_damaged_byte_is_counted_and_spoils_nothing_else(load, text, encoding, copies, damage):
    table = load("a.csv", b"text\nbad" + damage + b"\n" + f"{text}\n".encode(encoding) * copies)
    assert table.texts == ["bad\ufffd", *[text] * copies]
    assert table.notes == "Replaced 1 undecodable byte with U+FFFD. In 1 file: 'a.csv'.\n"


def test_damaged_gbk_is_still_gbk(load):
    table = load("a.csv", b"text\nbad\xff\n" + f"{CHINESE}\n".encode("gbk") * 5)
    assert table.texts == ["bad\ufffd", *[CHINESE] * 5]
    assert "1 undecodable byte" in table.notes


@pytest.mark.parametrize(("start", "encoding"), [(b"bad\xff\n", "utf-8"), (b"", "cp1251")])
def test_the_telling_bytes_may_come_late(load, start, encoding):
    filler = (b"word " * 200 + b"\n") * (BLOCK_BYTES // 900)
    assert load("a.txt", start + filler + RUSSIAN.encode(encoding)).texts[-1] == RUSSIAN


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("shift", range(-3, 2))
def test_a_block_may_end_anywhere(load, end, shift):
    first = "a" * (BLOCK_BYTES + shift - 1) + "я"
    table = load("a.txt", f"{first}{end}b{end}c")
    assert (table.ids, table.texts) == (["1", "2", "3"], [first, "b", "c"])


def test_a_file_that_changes_encoding_is_refused(load):
    with pytest.raises(InputError, match="not valid utf-8"):
        load("a.txt", f"{RUSSIAN}\n".encode() * 10_000 + f"{RUSSIAN}\n".encode("cp1251") * 1000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_blocks_in_utf8_are_the_text_wherever_they_are_cut(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 7)
    (path := tmp_path / "a.txt").write_bytes(RUSSIAN.encode(encoding) + b"\xff" * (encoding == "utf-8"))
    named = encoding.removesuffix("-sig")
    blocks = b"".join(decoding.utf8_blocks(path, named, []))
    assert blocks.decode() == RUSSIAN + "\ufffd" * (encoding == "utf-8")
