"""Vowpal Wabbit to batches on disk, here and in BigARTM: `python -m experiments.benchmarks.vowpal_wabbit`.

Each run is a new process that reads the same uncompressed file. Imports are not timed; the fastest counts.
"""

import json
import lzma
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from experiments.benchmarks import corpora, libraries
from experiments.benchmarks.preprocessing import Facts, fastest
from experiments.benchmarks.tables import print_header, print_row

REPEATS = 2
JOBS = ("bigartm", "bigartm_parsing"), ("artm", "our_parsing")


def cases() -> Iterator[tuple[str, str]]:
    postnauka = lzma.decompress((corpora.SHARED / "postnauka" / "postnauka.vw.xz").read_bytes()).decode()
    yield "postnauka", postnauka
    yield "postnauka, three copies", postnauka * 3
    news = corpora.load("20ng")
    posts = [news.words[row].tolist() for row in news.rows()]
    yield "20ng, words in order", "".join(f"{d} {' '.join(post)}\n" for d, post in enumerate(posts))
    bags = (" ".join(f"{word}:{count}" for word, count in Counter(post).items()) for post in posts)
    yield "20ng, word:count", "".join(f"{d} {bag}\n" for d, bag in enumerate(bags))


def measure(job: tuple[str, str], path: Path) -> Facts:
    facts: Facts = json.loads(libraries.execute(*job, path.parent, path.name))
    return facts


def main() -> None:
    print_header("File", "MB", "Documents", "BigARTM, s", "Ours, s", "Times faster", "The same in CPU time")
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "input.vw"
        for title, content in cases():
            size = path.write_bytes(content.encode())
            pairs = [[measure(job, path) for job in JOBS] for _ in range(REPEATS)]
            theirs, ours = map(fastest, zip(*pairs, strict=True))
            times = (f"{facts['wall']:.2f}" for facts in (theirs, ours))
            ratios = (f"{theirs[clock] / ours[clock]:.1f}" for clock in ("wall", "cpu"))
            print_row(title, f"{size / 1e6:.0f}", f"{ours['documents']:,}", *times, *ratios)


if __name__ == "__main__":
    main()
