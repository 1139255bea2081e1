"""One model with words, phrases, authors, time, labels, decorrelation and sparsing."""

import json
import random

import polars as pl
import pytest

from artm_engine import ARTM
from tests.flows.conftest import THEMES

GROUPS = "sea", "music", "farm"
PHRASES = "coral reef", "grand finale", "apple blossom"
EXPERIMENT = """
input: train.csv
topics: 4
phrases: true
authors: author
time: date
label: group
regularizers:
  - {kind: decorrelate, tau: %s}
  - {kind: sparse_phi, tau: 0.05, start: 5}
  - {kind: sparse_theta, tau: 0.05, start: 5}
"""


def write(path, first, n, year):
    pick, rows = random.Random(first), []
    for d in range(first, first + n):
        words = pick.choices([*THEMES[d % 3].split(), PHRASES[d % 3]], k=30)
        author, date = f"author{d % 6}", f"{13 + d % 15}.{1 + d % 12:02}.{year}"
        rows.append(
            {"id": f"d{d}", "text": " ".join(words), "author": author, "date": date, "group": GROUPS[d % 3]}
        )
    pl.DataFrame(rows).write_csv(path)
    return [row["group"] for row in rows]


@pytest.mark.parametrize(
    ("command", "tau", "flags"),
    [("run", 0.02, ()), ("sweep", "0.005..0.05", ("--trials", 4, "--finalist-seeds", 1))],
)
def test_it_trains_sweeps_saves_updates_and_predicts(artm, user, command, tau, flags):
    write(user.cwd / "train.csv", 0, 150, 2020)
    (user.cwd / "e.yaml").write_text(EXPERIMENT % tau)
    report = json.loads(artm(command, "e.yaml", *flags, "--no-track", "--json", "--out", "a").out)
    assert report["scores"]["heldout_accuracy"] == 1 and report["scores"]["sparsity_phi"] > 0.3
    assert "coral reef" in [word for topic in report["topics"] for word in topic["words"]]

    write(user.cwd / "later.csv", 150, 30, 2021)
    artm("update", "a", "later.csv", "--no-track", "--out", "b")
    model = ARTM.load(user.cwd / "b" / "model")
    assert len(model.fitted_.memory.documents) == 180 and model.author_topics()["documents"].sum() == 180
    assert any("2021" in token for token in model.encoder_.vocabulary.ids["date"])

    groups = write(user.cwd / "new.csv", 200, 12, 2021)
    pl.read_csv(user.cwd / "new.csv").with_columns(group=pl.lit("sea")).write_csv(user.cwd / "new.csv")
    artm("transform", "b", "new.csv", "--out", "theta.csv")
    assert pl.read_csv(user.cwd / "theta.csv")["predicted"].to_list() == groups
