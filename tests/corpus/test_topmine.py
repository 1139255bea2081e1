"""The kernels against plain Python that counts tuples."""

import math
from collections import Counter, defaultdict
from itertools import combinations, pairwise

import numpy as np
import pytest

from artm_engine.corpus.phrases.frequent_grams import (
    BARRIER,
    LINK,
    MAX_LINKS,
    WORD,
    WORDS_PER_OCCURRENCE,
    count_grams,
)
from artm_engine.corpus.phrases.gram_matching import Matcher
from artm_engine.corpus.phrases.gram_tree import spell
from artm_engine.corpus.phrases.topmine import MAX_RUN, mine
from artm_engine.text.scanning.joints import FIRST, HYPHEN, LINE, PUNCTUATION, SPACE


def collection(seed, n_documents=60, n_symbols=25):
    """Documents as (symbol, joint) pairs, drawn from single symbols and planted sequences."""
    rng = np.random.default_rng(seed)
    roles = rng.choice([WORD, LINK, BARRIER], n_symbols, p=[0.75, 0.15, 0.1]).astype(np.uint8)
    units = [[s] for s in range(n_symbols)]
    units += [rng.integers(n_symbols, size=rng.integers(2, 7)).tolist() for _ in range(12)]
    documents = []
    for _ in range(n_documents):
        symbols = [s for u in rng.integers(len(units), size=rng.integers(20)) for s in units[u]]
        joints = rng.choice([SPACE, HYPHEN, LINE, PUNCTUATION], len(symbols), p=[0.85, 0.05, 0.03, 0.07])
        documents.append(list(zip(symbols, [FIRST, *joints.tolist()], strict=False)))
    return documents, roles


def streams(documents, size):
    batches = [
        [pair for each in documents[i : i + size] for pair in each] for i in range(0, len(documents), size)
    ]
    return [(np.array([s for s, _ in b], np.int32), np.array([j for _, j in b], np.uint8)) for b in batches]


def runs(document, roles):
    """The places of the words that a phrase may join."""
    found, is_open = [], False
    for i, (symbol, joint) in enumerate(document):
        is_open &= joint >= SPACE and roles[symbol] != BARRIER
        if roles[symbol] == WORD:
            if not is_open or i - found[-1][-1] > MAX_LINKS + 1:
                found.append([])
            found[-1].append(i)
            is_open = True
    return found


def gram(document, places):
    return tuple(symbol for symbol, _ in document[places[0] : places[-1] + 1])


def plain_counts(documents, roles, max_words):
    counts, owners = Counter(), defaultdict(set)
    for d, document in enumerate(documents):
        for run in runs(document, roles):
            for i, j in combinations(range(len(run) + 1), 2):
                if j - i <= max_words:
                    counts[gram(document, run[i:j])] += 1
                    owners[gram(document, run[i:j])].add(d)
    return counts, owners


def plain_topmine(documents, roles, max_words, significance, strength, min_documents):
    counts, _ = plain_counts(documents, roles, max_words)
    length = sum(n for key, n in counts.items() if len(key) == 1)
    support = max(math.ceil(significance**2), min_documents)

    def score(document, left, right):
        seen = counts[gram(document, left + right)]
        if seen < support:
            return -1
        expected = counts[gram(document, left)] * counts[gram(document, right)] / length
        npmi = math.log(seen / expected) / math.log(length / seen)
        return (seen - expected) / math.sqrt(seen) if npmi >= strength else -1

    uses = defaultdict(list)
    for d, document in enumerate(documents):
        for run in runs(document, roles):
            parts = [[i] for i in run]
            while scores := [score(document, *pair) for pair in pairwise(parts)]:
                if max(scores) < significance:
                    break
                k = scores.index(max(scores))
                parts[k : k + 2] = [parts[k] + parts[k + 1]]
            for part in parts:
                if len(part) > 1:
                    uses[gram(document, part)].append(d)
    return {key: len(ds) for key, ds in uses.items() if len(ds) >= support and len(set(ds)) >= min_documents}


@pytest.mark.parametrize("seed", range(40))
def test_topmine_agrees_with_plain_python_however_the_batches_are_cut(seed):
    rng = np.random.default_rng(seed)
    documents, roles = collection(seed)
    options = {
        "max_words": int(rng.integers(2, 7)),
        "significance": rng.uniform(1, 2.5),
        "strength": rng.choice([0, 0.2, 0.4]),
        "min_documents": int(rng.integers(1, 6)),
    }
    expected = plain_topmine(documents, roles, **options)
    assert expected
    for size in (1, 7, len(documents)):
        assert mine(streams(documents, size), roles, **options) == expected


@pytest.mark.parametrize(("seed", "support"), [(0, 1), (1, 2), (2, 5), (3, 40)])
def test_frequent_grams_are_counted_exactly_and_few_rare_ones_are_stored(seed, support):
    documents, roles = collection(seed, 600, 80)
    counts, owners = plain_counts(documents, roles, 4)
    grams = count_grams(streams(documents, 100), roles, 4, support)
    stored = spell(grams.keys, np.arange(len(grams.keys)), len(roles))
    found = {
        key: (n, n_documents)
        for key, n, n_documents in zip(stored, grams.counts[len(roles) :], grams.documents, strict=True)
        if n >= support and roles[key[-1]] == WORD
    }
    assert found == {key: (n, len(owners[key])) for key, n in counts.items() if n >= support and len(key) > 1}
    assert (grams.counts[len(roles) :] < support).sum() <= len(counts) / 10


def test_the_support_grows_with_the_collection_so_that_the_table_does_not():
    symbols = np.random.default_rng(0).integers(1000, size=WORDS_PER_OCCURRENCE, dtype=np.int32)
    joints = np.full(len(symbols), SPACE, np.uint8)
    batches = [(np.random.default_rng(seed).permutation(symbols), joints) for seed in range(12)]
    grams = count_grams(batches, np.full(1000, WORD, np.uint8), 2, support=1)
    assert grams.support == 13
    assert len(grams.keys) < 50_000  # Of about a million distinct pairs.


def test_an_endless_run_is_merged_in_pieces():
    document = [(i % 2, SPACE if i else FIRST) for i in range(100 * MAX_RUN)]
    roles = np.full(2, WORD, np.uint8)
    found = mine(streams([document], 1), roles, max_words=2, significance=3, strength=0, min_documents=1)
    assert found == {(0, 1): 50 * MAX_RUN}


@pytest.mark.parametrize("seed", range(10))
def test_matching_finds_every_occurrence_and_the_best_disjoint_ones(seed):
    documents, roles = collection(seed, n_symbols=4)
    rng, mark = np.random.default_rng(seed), len(roles)
    sequences = {tuple(rng.integers(mark, size=rng.integers(2, 5)).tolist()) for _ in range(12)}
    sequences = sorted(sequences | {(0, mark, 1), (1, 1, mark, 2)})
    worth = rng.integers(1, 9, len(sequences))
    [stream] = streams(documents, len(documents))
    symbols, joints = stream

    expected = []
    for start in range(len(symbols)):
        written = (symbols[start],)
        for i in range(start + 1, min(start + 4, len(symbols))):
            if joints[i] == FIRST:
                break
            written += (mark, symbols[i]) if joints[i] == PUNCTUATION else (symbols[i],)
            if written in sequences:
                expected.append((sequences.index(written), start, i + 1))
    matcher = Matcher(sequences, mark)
    assert list(zip(*matcher.every(stream), strict=True)) == expected

    most = [0] * (len(symbols) + 1)
    for place in range(1, len(most)):
        ending = [most[start] + worth[k] for k, start, end in expected if end == place]
        most[place] = max([most[place - 1], *ending])
    best = matcher.best(stream, worth)
    assert (best.starts[1:] >= best.ends[:-1]).all()
    assert worth[best.grams].sum() == most[-1] > 0
