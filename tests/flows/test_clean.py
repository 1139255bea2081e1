import json
import os
import sys
import time

import pytest
from filelock import FileLock

KEY, OTHER = "a" * 32, "b" * 32


def put(file, days=0):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("{}")
    age(file.parent, days)
    return file.parent


def age(folder, days):
    for file in folder.rglob("*"):
        os.utime(file, (time.time() - days * 86_400,) * 2)


def freed(artm, *options):
    return {each["path"] for each in json.loads(artm("clean", *options, "--json").out)["freed"]}


def test_only_what_is_old_or_left_over_goes(artm, home, texts):
    report = json.loads(artm("run", texts, "--topics", 3, "--no-track", "--json").out)
    age(home, 30)
    going = [
        *(each for each in home.glob("cache/*") if each.is_dir()),
        put(home / "checkpoints" / KEY / "model.json", days=8),
        put(home / "cache" / f".tokens-{KEY}.0123abcd.tmp" / "batch-0.bin"),
        put(home / "runs" / "2020-01-01-000000-killed" / ".model.0123abcd.tmp" / "phi.npy").parent,
        put(home / "runs" / "tmp0123abcd" / "corpus.json"),
    ]
    staying = [
        put(home / "checkpoints" / OTHER / "model.json", days=6),
        put(home / "cache" / f"tokens-{OTHER}" / "tokens.json", days=6),
        put(home / "cache" / "somebody else's" / "x.json", days=30),
        put(home / "mlflow" / "artifacts" / "models" / f"m-{KEY}" / "model.json", days=30),
    ]
    assert len(going) == 6
    before = sorted(home.glob("[!lp]*/**/*"))
    assert freed(artm, "--dry-run") == set(map(str, going))
    assert sorted(home.glob("[!lp]*/**/*")) == before
    assert freed(artm) == set(map(str, going))
    assert not any(each.exists() for each in going) and all(each.exists() for each in staying)
    assert freed(artm, "--older-than", 0) == set(map(str, staying[:2]))
    artm("transform", report["out"], texts, "--out", "theta.csv")


def test_nothing_that_a_live_process_uses_goes(artm, home, user):
    cached = put(home / "cache" / f"corpus-{KEY}" / "corpus.json", days=30)
    checkpoint = put(home / "checkpoints" / KEY / "model.json", days=30)
    code = "import time, artm_flows.home as h; h.state_folder('cache'); print(flush=True); time.sleep(600)"
    with user.start(program=(sys.executable, "-c", code)) as other, FileLock(home / "locks" / f"{KEY}.lock"):
        try:
            other.stdout.readline()
            assert "in use" in artm("clean", "--older-than", 0).out
            assert cached.exists() and checkpoint.exists()
        finally:
            other.kill()
    assert freed(artm) == {str(cached), str(checkpoint)}


@pytest.mark.parametrize("days", ["-1", "nan"])
def test_a_senseless_age_is_refused(artm, days):
    assert "0 or more" in artm("clean", "--older-than", days, status=2).err
