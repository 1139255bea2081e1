"""Replay dated corpora as updates, with a theme injected midway, and compare the result with a refit.

python -m experiments.replay             # the engine alone: time and perplexity
python -m experiments.replay triggered   # a schedule, triggered once a period, with a batch of garbage too
"""

import argparse
import json
import lzma
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import mean

import artm_flows
from artm_engine import ARTM
from experiments.benchmarks.corpora import SHARED
from experiments.benchmarks.tables import print_header, print_row

TOPICS, LATE = 20, 5
THEME_SHARE, THEME_PERIODS = 0.05, 3
DAYS = {"ru_lenta_titles": 1, "reuters21578": 7}
THEMES = {
    "ru_lenta_titles": "пасека улей пчеловод рой трутень прополис воск нектар пыльца дымарь омшаник вощина "
    "перга медонос леток маточник медогонка забрус",
    "reuters21578": "apiary beehive beekeeper swarm drone propolis beeswax nectar pollen honeycomb larva "
    "forager smoker brood queen mite pollinator hive",
}

Documents = list[dict[str, str]]


@dataclass(frozen=True)
class Stream:
    periods: list[Documents]
    held_out: list[str]
    theme: list[str]

    @property
    def midway(self) -> int:
        return len(self.periods) // 2

    def has_theme(self, model: ARTM) -> bool:
        """Whether a topic that the first fit did not have is mostly the theme."""
        added = (topic for topic in model.topics().to_dicts() if topic["id"] >= TOPICS)
        return any(len(set(topic["words"]) & set(self.theme)) > 5 for topic in added)


def stream(name: str) -> Stream:
    """A tenth of every period is held out. Half of a theme document's words are the period's own."""
    pick, periods, held_out = random.Random(0), defaultdict[int, Documents](list), []
    with lzma.open(SHARED / name / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
        for record in (each for each in map(json.loads, lines) if each["text"]):
            number = (date.fromisoformat(record["date"][:10]).toordinal() - 1) // DAYS[name]
            if pick.random() < 0.1:
                held_out.append(record["text"])
            else:
                periods[number].append({"id": record["id"], "text": record["text"]})
    result = Stream([periods[period] for period in sorted(periods)], held_out, THEMES[name].split())
    for place in range(result.midway, result.midway + THEME_PERIODS):
        period = result.periods[place]
        for number, document in enumerate(pick.sample(period, round(THEME_SHARE * len(period)))):
            words = [
                pick.choice(result.theme) if pick.random() < 0.5 else w for w in document["text"].split()
            ]
            period.append({"id": f"theme-{place}-{number}", "text": " ".join(words)})
    return result


def garbage(period: Documents) -> Documents:
    """The period's own words, dealt out at random, so that only their company gives them away."""
    pick, words = random.Random(0), [word for document in period for word in document["text"].split()]
    return [
        {"id": f"garbage-{number}", "text": " ".join(pick.choices(words, k=len(document["text"].split())))}
        for number, document in enumerate(period)
    ]


def against_refits(model: ARTM, data: Stream) -> tuple[float, list[str]]:
    """A refit's seconds, and cells that compare perplexities: with its topics, and with the model's."""
    everything = [document for period in data.periods for document in period]
    ours, cells, seconds = model.evaluate(data.held_out)["heldout_perplexity"], [], []
    for n_topics in (TOPICS, model.settings_.n_topics):
        start = time.process_time()
        refit = ARTM(n_topics=n_topics, n_jobs=1).fit(everything)
        seconds.append(time.process_time() - start)
        theirs = refit.evaluate(data.held_out)["heldout_perplexity"]
        cells.append(f"{theirs:,.0f} ({ours / theirs - 1:+.1%})")
    return seconds[0], [f"{ours:,.0f}", *cells]


COMPARED = "Perplexity", f"Refit, {TOPICS} topics", "Refit, as many topics"


def on_the_engine(names: list[str]) -> None:
    """Times are those of one thread, from raw text."""
    print_header(
        "Corpus", "Updates", "Topics", "Theme after", "Names kept", "Late update, s", "Refit, s", *COMPARED
    )
    for name in names:
        data, seconds, found, kept = stream(name), [], None, []
        model = ARTM(n_topics=TOPICS, n_jobs=1).fit(data.periods[0])
        for place, period in enumerate(data.periods[1:], 1):
            before = set(model.topics().select("id", "name").rows())
            start = time.process_time()
            model.update(period)
            seconds.append(time.process_time() - start)
            kept.append(len(before & set(model.topics().select("id", "name").rows())) / len(before))
            found = found or (place - data.midway + 1 if data.has_theme(model) else None)
        late, (refit, compared) = mean(seconds[-LATE:]), against_refits(model, data)
        counts = len(seconds), model.settings_.n_topics, found, f"{mean(kept):.1%}"
        print_row(name, *counts, f"{late:.3f} (1/{refit / late:.0f})", f"{refit:.2f}", *compared)


@contextmanager
def own_servers() -> Iterator[Path]:
    command = [sys.executable, "-m", "artm_flows"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["ARTM_HOME"] = str(Path(folder, "home"))
        try:
            up = [*command, "up", "--prefect-port", "0", "--mlflow-port", "0"]
            subprocess.run(up, check=True, stdout=subprocess.DEVNULL)
            yield Path(folder)
        finally:
            subprocess.run([*command, "down"], check=True, stdout=subprocess.DEVNULL)


def deliver(documents: Documents, inbox: Path) -> Path:
    inbox.write_text("".join(json.dumps(document) + "\n" for document in documents), "utf-8")
    return inbox


def triggered(name: str, inbox: Path, first: int) -> None:
    """The garbage comes a period before the theme. The first run fits the `first` periods."""
    data, found, rejected = stream(name), None, 0

    def run(documents: Documents) -> ARTM:
        deliver(documents, inbox)
        if (ended := artm_flows.trigger_schedule(name, wait=True)).state != "Completed":
            raise SystemExit(f"A run did not complete: {ended}")
        return artm_flows.load_model(name)

    history = [document for period in data.periods[:first] for document in period]
    artm_flows.schedule(deliver(history, inbox), "0 6 1 1 *", job="update", name=name, topics=TOPICS)
    model, promoted_garbage = run(history), None
    for place, period in enumerate(data.periods[first:], first):
        if place == data.midway:
            promoted_garbage = run(garbage(data.periods[place - 1])).version_ != model.version_
        earlier, model = model, run(period)
        rejected += model.version_ == earlier.version_
        found = found or (place - data.midway + 1 if data.has_theme(model) else None)
    learned = f"{len(model.fitted_.memory.documents):,} of {sum(map(len, data.periods)):,}"
    counts = len(data.periods) - first, rejected, learned, model.settings_.n_topics, found
    print_row(name, *counts, "promoted" if promoted_garbage else "rejected", *against_refits(model, data)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("way", nargs="?", choices=["engine", "triggered"], default="engine")
    parser.add_argument("--corpus", choices=list(DAYS), action="append")
    parser.add_argument("--first", type=int, default=1, help="periods in the first triggered run")
    options = parser.parse_args()
    if options.way == "engine":
        on_the_engine(options.corpus or list(DAYS))
        return
    print_header("Corpus", "Updates", "Rejected", "Learned", "Topics", "Theme after", "Garbage", *COMPARED)
    with own_servers() as folder:
        for name in options.corpus or DAYS:
            triggered(name, folder / f"{name}.jsonl", options.first)


if __name__ == "__main__":
    main()
