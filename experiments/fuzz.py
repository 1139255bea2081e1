"""Feed damaged files to every reader: `python -m experiments.fuzz [--cases N] [--seed N] [NAME ...]`.

A file must be read into sound chunks or refused with one line. Any other is kept in the current folder.
"""

import argparse
import random
import tempfile
import traceback
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from artm_engine.errors import InputError
from artm_engine.text.metadata import DocumentTable
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.source import locate
from experiments.benchmarks.tables import print_header, print_row
from experiments.sample_files import samples

SIGNS = [bytes([sign]) for sign in b'\0\t\n\r ",;:|[]{}\\-.019e%\xff\xd0']
WORDS = [
    b"text",
    b"id",
    b"null",
    b"NaN",
    b"1e999",
    b"9" * 30,
    b"\\ud83d",
    b"\xef\xbb\xbf",
    b"\xc2\xa0",
    b"\xc2\x85",
]
SETTINGS = [
    {},
    {},
    {"encoding": "utf-8"},
    {"split_into": 2},
    {"split_into": "paragraphs", "modalities": "tags"},
]


def damaged(content: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.randint(1, 4)):
        start, other = rng.randint(0, len(content)), rng.randint(0, len(content))
        piece = rng.choice(
            [b"", rng.choice(SIGNS), rng.choice(WORDS), rng.randbytes(1), content[other : other + 20]]
        )
        cut = rng.choices([0, len(piece), rng.randint(1, 20), len(content)], [6, 9, 4, 1])[0]
        content = content[:start] + piece + content[start + cut :]
    return content


def outcome(path: Path, settings: ReadSettings) -> str:
    """'read' or 'refused'; anything else raises."""
    table = DocumentTable()
    try:
        for chunk in locate(path, settings).chunks():
            table.append(chunk)
            for column in (chunk.ids, chunk.texts, *chunk.metadata.values()):
                assert column is None or len(column) == chunk.size
            "".join([*(chunk.texts or []), *chunk.notes]).encode()
            if bags := chunk.bags:
                assert len(bags.indptr) == chunk.size + 1 and (np.diff(bags.indptr) >= 0).all()
                assert bags.indptr[-1] == len(bags.entries) == len(bags.weights)
                assert ((bags.entries >= 0) & (bags.entries < len(bags.terms))).all()
                assert np.isfinite(bags.weights).all() and (bags.weights >= 0).all()
    except InputError as error:
        assert len(str(error).splitlines()) == 1
        return "refused"
    assert table.frame().height == table.size > 0
    return "read"


def trials(name: str, cases: int, seed: int, folder: Path) -> Iterator[tuple[Path, ReadSettings]]:
    """Write one damaged copy of a sample after another."""
    rng, content = random.Random(f"{seed} {name}"), samples()[name]
    (folder / "vocab.txt").write_text("cat\ndog\n")
    for _ in range(cases):
        (folder / name).unlink(missing_ok=True)  # Some file systems flush a file that is overwritten.
        (folder / name).write_bytes(damaged(content, rng))
        yield folder / name, ReadSettings.model_validate(rng.choice(SETTINGS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(samples()), help="Samples; by default all.")
    parser.add_argument("--cases", type=int, default=1000, help="Damaged copies of each sample.")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    failures = 0
    print_header("Sample", "Read", "Refused", "Failed")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.names:
            seen = Counter[str]()
            for path, settings in trials(name, arguments.cases, arguments.seed, Path(scratch)):
                try:
                    seen[outcome(path, settings)] += 1
                except Exception:
                    seen["failed"] += 1
                    if seen["failed"] <= 3:
                        traceback.print_exc(-2)
                        Path(f"fuzz-{seen['failed']}-{name}").write_bytes(path.read_bytes())
            print_row(name, seen["read"], seen["refused"], seen["failed"])
            failures += seen["failed"]
    raise SystemExit(failures > 0)


if __name__ == "__main__":
    main()
