import subprocess
import sys

import polars as pl

from artm_engine import ARTM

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
