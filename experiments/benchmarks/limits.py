"""The kernels beside one core's own limits: `python -m experiments.benchmarks.limits`.

A kernel's arithmetic is the multiplications and multiply-adds that its formula needs, without padding. Its
traffic is the rows that it must read, and the limit for that is the speed of reading as many bytes as they
come from, in order.
"""

import argparse
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from artm_engine import ARTM, Corpus
from artm_engine.em.blocks import make_blocks, prepare
from artm_engine.em.e_step import EStep
from artm_engine.em.hooks import Regularization
from artm_engine.em.m_step import MStep
from artm_engine.em.scratch import Scratch
from artm_engine.em.simd import Floats, load, row, total, zero, zeros
from artm_engine.em.tally import Tally
from artm_engine.em.vector_ir import LANES
from artm_engine.em.workers import Workers
from artm_engine.jit import kernel
from experiments.benchmarks import corpora
from experiments.benchmarks.equal_work import CASES
from experiments.benchmarks.tables import print_header, print_row

CHAINS, PASSES = 10, 10


@kernel
def _multiply_adds(start: Floats, n: int) -> Any:
    a, b, c, d, e = load(row(start, 0), 0), load(row(start, 1), 0), zero() + 2, zero() + 3, zero() + 4
    f, g, h, i, j, x = zero() + 5, zero() + 6, zero() + 7, zero() + 8, zero() + 9, load(row(start, 2), 0)
    for _ in range(n):
        a, b, c, d, e = a * x + x, b * x + x, c * x + x, d * x + x, e * x + x
        f, g, h, i, j = f * x + x, g * x + x, h * x + x, i * x + x, j * x + x
    return total(a + b + c + d + e + f + g + h + i + j)


@kernel
def _read(matrix: Floats, times: int) -> Any:
    a, b, c, d = zero(), zero(), zero(), zero()
    for _ in range(times):
        for i in range(len(matrix)):
            a, b = a + load(row(matrix, i), 0), b + load(row(matrix, i), LANES)
            c, d = c + load(row(matrix, i), 2 * LANES), d + load(row(matrix, i), 3 * LANES)
    return total(a + b + c + d)


def seconds(call: Callable[[], Any]) -> float:
    return min(timeit.repeat(call, number=1, repeat=5))


def peak_arithmetic() -> float:
    """Multiply-adds a second."""
    return CHAINS * LANES * 10**7 / seconds(partial(_multiply_adds, zeros(3, LANES) + np.float32(0.5), 10**7))


def bandwidth(n_bytes: float) -> float:
    """Bytes a second, from an array of this size."""
    matrix = zeros(int(n_bytes / (16 * LANES)) + 1, 4 * LANES)
    matrix[:], times = 1, 1 + 2**29 // matrix.nbytes
    return matrix.nbytes * times / seconds(partial(_read, matrix, times))


def measure(name: str, topics: int, peak: float) -> list[str]:
    corpus, workers = Corpus.from_matrix(corpora.load(name).matrix()), Workers(1)
    state = ARTM(topics, recipe="long-texts", init="random", max_passes=3).fit(corpus).fitted_.state
    context = state, Regularization([], topics, 0), corpus, workers
    part = prepare(next(make_blocks(corpus, state.weighting, Scratch())), state.phi.shape, Scratch())
    theta, tally = zeros(len(part.block), topics), Tally(state.n_w, corpus.vocabulary)
    lengths = np.diff(part.block.by_document.indptr)
    entries, row_bytes = int(lengths.sum()), 4 * topics

    def shares(call: Callable[[], Any], rows: int, operations: int, source: float) -> str:
        rate = rows / seconds(call)
        return f"{rate * topics * operations / peak:.0%} / {rate * row_bytes / bandwidth(source):.0%}"

    plain, collapsed = EStep(*context, True), EStep(*context, True, collapsed=True)
    documents = part.block, part.document_cuts, theta
    # Later passes read a document's own rows, of which a typical non-zero has this many.
    own_rows = np.median(lengths.repeat(lengths)) * row_bytes
    return [
        shares(partial(plain.fit_theta, *documents, PASSES, True), PASSES * entries, 2, own_rows),
        shares(partial(plain.count, part, theta, tally, state.n_wt), entries, 2, theta.nbytes),
        shares(partial(collapsed.fit_theta, *documents, 1, False), entries, 7, state.phi.nbytes),
        shares(partial(collapsed.count, part, theta, tally, state.n_wt), entries, 8, theta.nbytes),
        # It sums n_wt, then writes Φ from n_wt, then scales Φ.
        shares(MStep(*context), 3 * len(state.phi), 1, 2 * state.phi.nbytes),
    ]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    peak = peak_arithmetic()
    speeds = (f"{bandwidth(2.0**k) / 1e9:.0f} GB/s from {2**k // 1024:,} KiB" for k in (15, 19, 23, 29))
    print(f"{LANES} lanes: {2 * peak / 1e9:.0f} GFLOP/s;", ", ".join(speeds))
    print_header("Corpus, topics", "θ, 10 passes", "n_wt", "θ, collapsed", "n_wt, collapsed", "M-step")
    for name, topics in CASES:
        print_row(f"{name}, {topics}", *measure(name, topics, peak))


if __name__ == "__main__":
    main()
