"""Any amount of English-like raw text with planted topics: `python -m experiments.benchmarks.large FILE`.

Function words are real, and the others are made up. A document mixes a few topics with common words, repeats
some of its own words, and draws names from a long tail, so the vocabulary keeps growing as in real text.
"""

import argparse
import json
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

FUNCTION_WORDS = "the of and to in is that for it with as was on by at from this are be or have not"
ENDINGS = "", "", "", "s", "ed", "ing"
WORDS, WORDS_A_TOPIC, NAMES = 50_000, 3000, 1_000_000
FUNCTION_SHARE, COMMON_SHARE, NAMES_SHARE, REPEATS_SHARE = 0.4, 0.2, 0.02, 0.2
MEAN_LENGTH, TOPICS_A_DOCUMENT, SENTENCE_LENGTH = 250, 5, 18
AT_ONCE, TABLE_SIZE = 4000, 1 << 15


class Generator:
    def __init__(self, n_topics: int) -> None:
        rng = np.random.default_rng(0)
        syllables = ["".join(each) for each in product("bdfgklmnprstvz", "aeiou")]
        stems = rng.permutation(["".join(each) + "k" for each in product(syllables, repeat=3)])[:WORDS]
        words = [stem + ending for stem in stems.tolist() for ending in ENDINGS]
        self._words, self._function_words = pa.array(words), pa.array(FUNCTION_WORDS.split())
        self._syllables = pa.array(syllables)
        popularity = _zipf(WORDS, 300)
        members = (rng.choice(WORDS, WORDS_A_TOPIC, replace=False, p=popularity) for _ in range(n_topics))
        # A word is drawn by picking a place in its topic's table. The last table has the common words.
        ranks, common = _table(_zipf(WORDS_A_TOPIC, 5)), _table(_zipf(WORDS // 10, 10))
        self._tables = np.array([*(rng.permutation(each)[ranks] for each in members), common])
        self._sizes = _zipf(n_topics, n_topics / 4)

    def texts(self, n: int, rng: np.random.Generator) -> tuple[list[str], int]:
        """With their number of tokens."""
        lengths = 5 + rng.lognormal(np.log(MEAN_LENGTH - 5) - 0.32, 0.8, n).astype(np.int64)
        bounds, size = np.append(0, lengths.cumsum()), int(lengths.sum())
        owners = np.arange(n).repeat(lengths)
        own = rng.choice(len(self._sizes), (n, TOPICS_A_DOCUMENT), p=self._sizes)
        topics = own[owners, (rng.geometric(0.5, size) - 1) % TOPICS_A_DOCUMENT]
        topics[rng.random(size) < COMMON_SHARE] = -1
        words = self._tables[topics, rng.integers(TABLE_SIZE, size=size)]
        repeats = np.flatnonzero(rng.random(size) < REPEATS_SHARE)
        words[repeats] = words[rng.integers(bounds[owners[repeats]], bounds[owners[repeats] + 1])]
        words = words * len(ENDINGS) + rng.integers(len(ENDINGS), size=size)
        kinds = rng.random(size)
        is_function, is_name = kinds < FUNCTION_SHARE, kinds > 1 - NAMES_SHARE
        words[is_function] = len(self._words) + rng.integers(
            len(self._function_words), size=is_function.sum()
        )
        names = self._names((100 * (NAMES / 100) ** rng.random(is_name.sum())).astype(np.int64))
        words[is_name] = len(self._words) + len(self._function_words) + np.arange(len(names))
        forms = pa.concat_arrays([self._words, self._function_words, names]).take(words)
        stops = pa.array(["", "."]).take((rng.random(size) * SENTENCE_LENGTH < 1).astype(np.int8))
        forms = pc.binary_join_element_wise(forms, stops, "")
        return pc.binary_join(pa.ListArray.from_arrays(bounds, forms), " ").to_pylist(), size

    def _names(self, ranks: NDArray[np.int64]) -> pa.Array:
        base = len(self._syllables)
        digits = (self._syllables.take(ranks // base**k % base) for k in range(4))
        return pc.binary_join_element_wise("H", *digits, "x", "")


def _zipf(n: int, shift: float) -> NDArray[np.float64]:
    weights = 1 / (shift + np.arange(n))
    return np.asarray(weights / weights.sum())


def _table(probabilities: NDArray[np.float64]) -> NDArray[np.int64]:
    return probabilities.cumsum().searchsorted((np.arange(TABLE_SIZE) + 0.5) / TABLE_SIZE)


def write(path: Path, tokens: float, topics: int = 150, seed: int = 0) -> None:
    """JSON lines with `id` and `text`, and at least so many tokens. Every seed has the same topics."""
    generator, rng, n = Generator(topics), np.random.default_rng(seed), 0
    with path.open("w", encoding="utf-8") as file:
        while tokens > 0:
            texts, size = generator.texts(min(AT_ONCE, 1 + int(tokens / MEAN_LENGTH)), rng)
            file.writelines(json.dumps({"id": n + i, "text": text}) + "\n" for i, text in enumerate(texts))
            tokens, n = tokens - size, n + len(texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--tokens", type=float, default=1e7, help="of raw text; about 0.6 of them are kept")
    parser.add_argument("--topics", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    write(given.file, given.tokens, given.topics, given.seed)


if __name__ == "__main__":
    main()
