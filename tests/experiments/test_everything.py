import os

import pytest

from experiments.benchmarks.everything import __main__ as everything
from experiments.benchmarks.everything import peers
from experiments.benchmarks.everything.features import FEATURES, Feature


def test_scaling_a_peer_counts_its_set_up_once():
    timing = peers.scaled("slow", 1000, lambda x, sweeps: 2 + 0.1 * sweeps)(None)
    assert timing == (pytest.approx(102), "slow, 1,000 passes (scaled from 40)")


def test_the_table_starts_with_the_worst_ratio_and_a_failure_ends_nothing_else(monkeypatch, capsys):
    def beside(seconds):
        return Feature(
            lambda x: list, [lambda x: peers.Timing(seconds, "near"), lambda x: peers.Timing(9, "far")]
        )

    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(everything, "Workload", lambda *_: None)
    for name, feature in {
        "broken": Feature(lambda x: 1 / 0),
        "fast": beside(1),
        "slow": beside(1e-12),
    }.items():
        monkeypatch.setitem(FEATURES, name, feature)
    assert everything.main(["--only", "broken", "fast", "slow", "--size", "small"])
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines() if "small" in line]
    assert [row[0] for row in rows] == ["| slow", "| fast", "| broken"]
    assert (rows[0][2], rows[1][4], rows[2][3]) == ("**0.00**", "1.00 s: near", "failed")
