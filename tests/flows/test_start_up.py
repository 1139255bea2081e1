import os
import subprocess
import sys

import polars as pl
from sklearn.base import BaseEstimator

from artm_engine import ARTM, Index, fit_consensus
from artm_flows import load_model

PROGRAM = """
import sys
from artm_flows.cli import main
assert main(sys.argv[1:]) == 0
print(*{"sklearn", "scipy.stats", "pandas", "mlflow", "prefect"} & sys.modules.keys())
"""


def test_transform_with_a_plain_model_imports_nothing_slow_and_agrees_with_python(tmp_path):
    texts = ["river boat harbour sailor", "piano violin concert melody", "soil seed harvest farm"] * 10
    model = ARTM(3, max_passes=3, n_jobs=1).fit(texts)
    model.ban_words("boat")
    model.save(tmp_path / "model")
    pl.DataFrame({"text": texts}).write_ndjson(tmp_path / "new.jsonl")
    command = [sys.executable, "-c", PROGRAM, "transform", "model", "new.jsonl", "--out", "theta.parquet"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.split() == []
    assert model.version_ in done.stderr
    assert (pl.read_parquet(tmp_path / "theta.parquet").drop("id").to_numpy() == model.transform(texts)).all()


def test_every_model_that_a_user_gets_is_a_scikit_learn_estimator(tmp_path):
    texts = ["river boat harbour sailor", "piano violin concert melody"] * 10
    consensus = fit_consensus(ARTM(2, max_passes=3, n_jobs=1), texts, 2)
    consensus.model.save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    indexed = (Index(tmp_path / "index", each).model for each in (loaded, tmp_path / "model"))
    for model in (consensus.model, *consensus.members, *indexed, loaded):
        assert isinstance(model, BaseEstimator) and not hasattr(model, "predict")
    assert loaded.set_output(transform="polars").transform(texts).columns[0] == "topic_0"


def test_inspect_imports_nothing_slow_and_neither_does_a_run_before_its_server_starts(tmp_path, texts):
    program = "import artm_flows.runner, artm_flows.cli.progress, artm_flows.cli.summary" + PROGRAM
    environment = os.environ | {"ARTM_HOME": str(tmp_path)}
    command = [sys.executable, "-c", program, "inspect", str(texts)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert "ocuments" in done.stdout and done.stdout.splitlines()[-1] == ""


def test_the_collector_passes_over_imports_and_still_frees_later_garbage():
    program = """if True:
        import gc, weakref
        from artm_flows.collector import spare_the_collector
        spare_the_collector()
        class Cycle:
            def __init__(self):
                self.me = self
        import colorsys
        for _ in range(2):
            garbage = weakref.ref(Cycle())
            kept = [[] for _ in range(gc.get_threshold()[0] + 1000)]
            print(garbage() is None)
            del kept"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "True"]
