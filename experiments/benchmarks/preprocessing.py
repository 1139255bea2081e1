"""Raw text to batches, against scikit-learn and by size: `python -m experiments.benchmarks.preprocessing`.

Each run is a new process that reads the same uncompressed JSONL file. Imports are not timed; loading the
Russian dictionary is. We also write the batches, with the order of the words, to disk.
"""

import json
import lzma
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from pathlib import Path

from experiments.benchmarks import libraries
from experiments.benchmarks.corpora import FILES, SHARED
from experiments.benchmarks.tables import print_header, print_row

# The corpus, its language, and how many runs each side gets. The fastest counts.
CASES = [("20ng", "english", 3), ("nips", "english", 2), ("reuters", "english", 2), ("ru_rt", "russian", 1)]
READERS = {"sklearn": "count_vectorizer", "artm": "our_reading"}

Facts = dict[str, float]


def texts(name: str) -> list[str]:
    with lzma.open(SHARED / FILES[name], "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def write(path: Path, documents: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in documents)
    return path


def measure(library: str, path: Path, *arguments: str) -> Facts:
    facts: Facts = json.loads(
        libraries.execute(library, READERS[library], path.parent, path.name, *arguments)
    )
    return facts


def fastest(runs: Iterable[Facts]) -> Facts:
    return min(runs, key=lambda facts: facts["wall"])


def against_the_peer(folder: Path) -> None:
    print_header("Corpus", "Documents", "scikit-learn, s", "Ours, s", "Times faster", "The same in CPU time")
    for name, language, repeats in CASES:
        path = write(folder / f"{name}.jsonl", texts(name))
        pairs = [(measure("sklearn", path, language), measure("artm", path)) for _ in range(repeats)]
        theirs, ours = map(fastest, zip(*pairs, strict=True))
        times = (f"{facts['wall']:.2f}" for facts in (theirs, ours))
        ratios = (f"{theirs[clock] / ours[clock]:.1f}" for clock in ("wall", "cpu"))
        print_row(f"{name}, {language}", f"{ours['documents']:,}", *times, *ratios)


def copies(posts: list[str], n: int) -> Iterator[str]:
    """Each copy starts at another place, so that it is not a duplicate."""
    for k, text in product(range(n), posts):
        cut = text.find(" ", len(text) * k // n)
        yield f"{text[cut:]} {text[:cut]}"


def by_size(folder: Path) -> None:
    print_header("20ng, copies", "Documents", "Vocabulary", "Seconds", "Time grows", "MB", "Memory grows")
    posts = texts("20ng")
    sizes = {"0.1": posts[::10], "1": posts, "10": copies(posts, 10), "20": copies(posts, 20)}
    runs = {name: measure("artm", write(folder / "in.jsonl", each), "memory") for name, each in sizes.items()}
    for (first, small), (second, large) in pairwise(runs.items()):
        print_row(
            f"{first} to {second}",
            *(f"{small[fact]:,} to {large[fact]:,}" for fact in ("documents", "words")),
            f"{small['wall']:.2f} to {large['wall']:.2f}",
            f"{large['wall'] / small['wall']:.1f}",
            f"{small['memory'] / 1e6:.0f} to {large['memory'] / 1e6:.0f}",
            f"{large['memory'] / small['memory']:.1f}",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        against_the_peer(Path(name))
        by_size(Path(name))


if __name__ == "__main__":
    main()
