"""Check that the GPU agrees with the CPU, then time both: python -m experiments.benchmarks.gpu

It ends with status 1 if they disagree. Under NUMBA_ENABLE_CUDASIM=1 the sizes are tiny, and the times mean
nothing.
"""

import argparse
import os
import sys

from artm_engine.budget import Budget, within
from artm_engine.em.cuda.finding import find_card
from artm_engine.em.device import CardWorkers
from artm_engine.em.workers import Workers
from artm_engine.errors import ArtmError
from experiments.benchmarks.gpu import agreement, speed
from experiments.benchmarks.gpu.data import large_corpus

SIZES = {"tokens": 10**8, "words": 100_000, "length": 250, "topics": [128, 256], "passes": 15}
SIZES |= {"check_documents": 2000, "check_topics": [20, 128, 256, 300], "copy_bytes": 2**30}
TINY = {"tokens": 400, "words": 40, "length": 20, "topics": [8], "passes": 1}
TINY |= {"check_documents": 10, "check_topics": [5], "copy_bytes": 2**16}
CPU_PASSES = 3
MOST_CHECK_WORDS = 3000


def options(simulated: bool) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, value in (TINY if simulated else SIZES).items():
        many = "*" if isinstance(value, list) else None
        flag = "--" + name.replace("_", "-")
        parser.add_argument(
            flag, type=lambda text: int(float(text)), nargs=many, default=value, help=str(value)
        )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    parser.add_argument("--threads", type=int, default=cores, help="the CPU's; all the cores by default")
    return parser.parse_args()


def check(given: argparse.Namespace, threads: Workers) -> bool:
    corpus = agreement.small_corpus(given.check_documents, given.length, min(given.words, MOST_CHECK_WORDS))
    print(f"\nMean L1 distance from the CPU's results, of which {agreement.TOLERANCE:g} is allowed")
    agrees = True
    for n_topics in given.check_topics:
        for name, found in agreement.differences(corpus, n_topics, threads):
            close = all(value <= agreement.TOLERANCE for value in found.values())
            shown = "  ".join(f"{key} {value:.1e}" for key, value in found.items())
            print(f"{n_topics:5} topics  {name:16} {shown}  {'ok' if close else 'DIFFERS'}", flush=True)
            agrees &= close
    return agrees


def measure(given: argparse.Namespace, threads: Workers) -> bool:
    corpus = large_corpus(given.tokens, given.length, given.words, given.threads)
    n, bandwidth, agrees = corpus.n_nonzeros, speed.copy_bandwidth(given.copy_bytes), True
    print(f"\n{corpus.word_counts.sum():,.0f} tokens, {n:,} non-zeros, {len(corpus):,} documents")
    print(f"Copying within the GPU's memory: {bandwidth / 1e9:,.0f} GB/s, read and written")
    for n_topics in given.topics:
        for name, fit in speed.FITS.items():
            gpu = speed.time_passes(fit, corpus, n_topics, CardWorkers(threads, find_card()), given.passes)
            cpu = speed.time_passes(fit, corpus, n_topics, threads, min(CPU_PASSES, given.passes))
            asked, least = (size / gpu.seconds / bandwidth for size in speed.traffic(corpus, n_topics))
            ours, theirs = gpu.perplexities[len(cpu.perplexities) - 1], cpu.perplexities[-1]
            print(f"{n_topics} topics, {name}: the GPU is {cpu.seconds / gpu.seconds:.3g} times as fast")
            for device, each, perplexity in (("GPU", gpu, ours), ("CPU", cpu, theirs)):
                print(
                    f"  {device} {n / each.seconds / 1e6:9,.1f}M non-zeros/s, "
                    f"{1000 * each.seconds:,.1f} ms a pass, {each.setup:.1f} s to the first, "
                    f"perplexity {perplexity:,.2f}"
                )
            print(f"  Share of that bandwidth: {asked:.0%} asked for, {least:.0%} that must move", flush=True)
            # With many topics the CPU's collapsed E-step keeps only each document's main ones.
            agrees &= fit.plan.collapsed or abs(ours / theirs - 1) <= agreement.TOLERANCE
    return agrees


def main() -> None:
    try:
        card = find_card()
        given = options(card.simulated)
        print(f"{card.name}, against {given.threads} threads")
        # With a budget of its own, nothing asks psutil for the machine's.
        with within(Budget(2**40)), Workers(given.threads) as threads:
            agrees = check(given, threads) & (not given.topics or measure(given, threads))
    except ArtmError as error:
        sys.exit(str(error))
    print("\nThe devices agree." if agrees else "\nThe devices DISAGREE.")
    sys.exit(not agrees)


if __name__ == "__main__":
    main()
