"""Search in a generated collection, of a million documents by default: a query's time and its recall.

    python -m experiments.benchmarks.search_scale [--documents N] [--checked N] [--no-peer]

The first run generates the collection and indexes it in `.peers/`, which takes some minutes.
"""

import argparse
import json
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from artm_engine.explore.search.index import Index
from experiments.benchmarks import libraries
from experiments.benchmarks.corpora import SCRATCH
from experiments.benchmarks.search_collection import prepare
from experiments.benchmarks.tables import print_header, print_row

TOP, CLIENTS = 20, 20


def timed(call: Callable[[Any], object], items: Iterable[Any]) -> list[tuple[float, float]]:
    times = []
    for item in items:
        wall, cpu = time.perf_counter(), time.process_time()
        call(item)
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return times


def report(title: str, times: ArrayLike, recall: str = "", *, local: bool = True) -> None:
    wall, cpu = 1000 * np.array(times).T
    used = f"{np.median(cpu):.2f} / {np.percentile(cpu, 95):.2f}" if local else ""
    print_row(title, f"{np.median(wall):.2f}", f"{np.percentile(wall, 95):.2f}", used, recall)


def three_words(page: str) -> str:
    return " ".join(page.split()[40::80])


def in_process(index: Index, pages: list[str], checked: int) -> None:
    cases: dict[str, list[dict[str, Any]]] = {
        "A page": [{"query": page} for page in pages],
        "A page, in a third of the years": [{"query": p, "filters": {"year": {"min": 2010}}} for p in pages],
        "Three words": [{"query": three_words(page)} for page in pages],
        "A document's id": [{"like": str(row)} for row in range(len(pages))],
        "A page, topics alone": [{"query": page, "ranking": "topics"} for page in pages],
    }

    def found(query: dict[str, Any], exhaustive: bool = False) -> set[int]:
        return {result.row for result in index.search(limit=TOP, exhaustive=exhaustive, **query).results}

    for place, (title, queries) in enumerate(cases.items()):
        timed(found, queries[:3])
        times = timed(found, queries)
        sample = queries[: checked if place == 0 else checked // 5]
        shares = [len(found(query) & (all_ := found(query, True))) / len(all_) for query in sample]
        report(title, times, f"{np.mean(shares):.1%} of {len(sample)} queries" if sample else "")
    for title, texts in ("A page", pages), ("Three words", list(map(three_words, pages))):
        report(f"{title}, ids only", timed(partial(index.rank, limit=TOP), texts))
        report(
            f"{title}, BM25 alone, ids only", timed(partial(index.rank, limit=TOP, ranking="words"), texts)
        )


def over_http(folder: Path, pages: list[str]) -> str:
    command = [sys.executable, "-m", "artm_flows", "explore", str(folder), "--port", "0"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            port = int(re.findall(r":(\d+)", server.stdout.readline())[0])
            ready = time.perf_counter() - started

            def client(queries: list[str]) -> tuple[list[tuple[float, float]], int]:
                connection, statuses = HTTPConnection("127.0.0.1", port, timeout=60), list[int]()
                times = timed(partial(ask, connection, statuses), queries)
                connection.close()
                return times, sum(status != 200 for status in statuses)

            report("A page, over HTTP", client(pages)[0], local=False)
            with ThreadPoolExecutor(CLIENTS) as pool:
                started = time.perf_counter()
                times, errors = zip(
                    *pool.map(client, [pages[i::5][:20] for i in range(CLIENTS)]), strict=True
                )
                rate = sum(map(len, times)) / (time.perf_counter() - started)
            report(f"A page, over HTTP, {CLIENTS} clients at once", np.concatenate(times), local=False)
        finally:
            server.send_signal(signal.SIGTERM)
    return (
        f"`artm explore` was ready in {ready:.1f} s. {CLIENTS} clients got {rate:.0f} answers a second, "
        f"with {sum(errors)} errors in {sum(map(len, times))} requests."
    )


def ask(connection: HTTPConnection, statuses: list[int], query: str) -> None:
    connection.request("POST", "/api/search", json.dumps({"query": query, "limit": TOP}).encode())
    response = connection.getresponse()
    response.read()
    statuses.append(response.status)


def peer(folder: Path, pages: list[str]) -> str:
    if not (path := folder / "documents.txt").exists():
        texts = pl.scan_parquet(folder / "documents.parquet").select("text")
        texts.sink_csv(path, include_header=False, quote_style="never")
    (folder / "queries.txt").write_text("\n".join([*pages, *map(three_words, pages)]), "utf-8")
    times = json.loads(libraries.execute("bm25s", "bm25s_search", folder))
    report("A page, bm25s (numba; ids only)", times[: len(pages)])
    report("Three words, bm25s", times[len(pages) :])
    return f"bm25s indexed them in {(folder / 'bm25s.txt').read_text()}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--checked", type=int, default=15, help="queries to search exhaustively as well")
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    folder = SCRATCH / f"search-{options.documents}"
    prepare(folder, options.documents)
    pages = pl.read_parquet(folder / "queries.parquet")["text"].to_list()
    index = Index.open(folder / "index", folder / "model")
    [(opening, _)] = timed(lambda _: Index.open(folder / "index", folder / "model"), [None])
    size = sum(path.stat().st_size for path in index.folder.iterdir())

    print_header("Query", "Median, ms", "95th percentile, ms", "CPU, ms", f"Of the exhaustive top {TOP}")
    in_process(index, pages, options.checked)
    served = over_http(folder, pages)
    compared = "" if options.no_peer else peer(folder, pages)
    print(
        f"\n{len(index):,} documents were inferred and indexed in {(folder / 'built.txt').read_text()}; "
        f"the index takes {size / 1e9:.2f} GB and opens in {opening:.2f} s. {compared} {served}"
    )


if __name__ == "__main__":
    main()
