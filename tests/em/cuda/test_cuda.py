"""numba-cuda is the simulator or the compiler for a whole process, so each gets a process of its own."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artm_engine import ARTM, ArtmError
from artm_engine.em.cuda.tasks import PIECE, most_pieces, tasks_of
from artm_engine.em.cuda.warp import Layout
from artm_engine.em.row_sums import Rows
from artm_engine.regularizers import Decorrelate, SmoothTheta
from artm_flows.cli import main

HERE = Path(__file__).parent
SIMULATOR = {"NUMBA_ENABLE_CUDASIM": "1"}
with_extra = pytest.mark.skipif(
    not (find_spec("numba_cuda") or os.environ.get("CI")), reason="numba-cuda is not installed"
)


def python(*arguments, status=0, **variables):
    own = {"cwd": HERE.parents[2], "env": os.environ | variables | {"PYTHONUTF8": "1"}, "encoding": "utf-8"}
    done = subprocess.run([sys.executable, *arguments], capture_output=True, **own)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


# As with NumPy 2.5, which numba knows of and numba-cuda does not.
PYTEST = """
import numba.np.arrayobj, numpy, pytest
vars(numpy).pop("row_stack", None)
numpy.__all__ = [name for name in numpy.__all__ if name != "row_stack"]
raise SystemExit(pytest.main())
"""


def run_tests(*names, **variables):
    files = (HERE / f"{name}.py" for name in names)
    python("-c", PYTEST, "-q", "-p", "no:cacheprovider", "-W", "error::RuntimeWarning", *files, **variables)


@with_extra
def test_the_kernels_in_the_simulator():
    run_tests("on_any_card", "on_the_simulator", **SIMULATOR)


@with_extra
def test_the_compiled_kernels():
    run_tests("on_any_card", "on_the_stand_in", ARTM_TEST_STAND_IN="1", NUMBA_ENABLE_CUDASIM="0")


@with_extra
def test_a_real_gpu():
    if "True" not in python(
        "-c", "from numba import cuda; print(cuda.is_available())", NUMBA_ENABLE_CUDASIM="0"
    ):
        pytest.skip("there is no GPU")
    run_tests("on_any_card", NUMBA_ENABLE_CUDASIM="0")


ONLY_NUMERICAL = """
import runpy, sys, sysconfig
from importlib.machinery import PathFinder
ALLOWED = {"numpy", "numba", "llvmlite", "numba_cuda", "cuda", "nvidia", "packaging"}
class Others:
    def find_spec(name, path=None, target=None):
        if not path and name not in ALLOWED and PathFinder.find_spec(name, [sysconfig.get_path("purelib")]):
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, Others)
runpy.run_module("experiments.benchmarks.gpu", run_name="__main__")
"""


@with_extra
def test_the_check_command_needs_only_the_numerical_packages():
    printed = python("-c", ONLY_NUMERICAL, **SIMULATOR)
    assert (
        printed.count(" ok\n") == 5 and "non-zeros/s" in printed and printed.endswith("The devices agree.\n")
    )


WITHOUT = """
import sys
from artm_engine import ARTM, ArtmError
ARTM(2, max_passes=1).fit([[1, 2], [3, 0]]).transform([[1, 1]])
assert not [name for name in sys.modules if name.startswith(("numba.cuda", "numba_cuda", "cuda."))]
def documents():
    raise SystemExit("they were read")
    yield
for hidden in ({"numba_cuda": None}, {}):
    sys.modules.update(hidden)
    try:
        ARTM(2, device="cuda").fit(documents())
    except ArtmError as error:
        print(error)
    sys.modules.pop("numba_cuda", None)
"""


@with_extra
def test_without_the_extra_or_a_gpu_there_is_one_line_and_the_cpu_never_looks():
    no_extra, no_gpu = python("-c", WITHOUT, NUMBA_DISABLE_CUDA="1", NUMBA_ENABLE_CUDASIM="0").splitlines()
    assert ".[cuda]" in no_extra and "needs an NVIDIA GPU" in no_gpu


class OwnDecorrelation(Decorrelate):
    pass


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"algorithm": "online"}, "algorithm=online"),
        ({"algorithm": "gibbs"}, "algorithm=gibbs"),
        ({"recipe": "thetaless"}, "recipe=thetaless: the regularizer thetaless"),
        ({"recipe": "short-texts"}, "recipe=short-texts"),
        ({"regularizers": [{"kind": "cohere"}]}, "the regularizer cohere"),
        ({"regularizers": [OwnDecorrelation()]}, "the regularizer own_decorrelation"),
        ({"regularizers": [SmoothTheta(documents=("a",))]}, "smooth_theta's option documents"),
        ({"label": "class"}, "the setting label"),
        ({"authors": "by"}, "the setting authors"),
        ({"levels": [2, 4]}, "the setting levels"),
        ({"bilingual_dictionary": "words.csv"}, "the setting bilingual_dictionary"),
        ({"n_topics": 2048, "n_background": 1}, "at most 2,048 topics"),
    ],
)
def test_what_the_gpu_lacks_is_refused_by_name(options, name):
    with pytest.raises(ArtmError, match=name):
        ARTM(**options, device="cuda").fit([[1, 2]])


@pytest.mark.parametrize("verb", ["run", "sweep"])
def test_a_cluster_is_refused(tmp_path, monkeypatch, capsys, verb):
    monkeypatch.setenv("ARTM_HOME", str(tmp_path / "home"))
    (data := tmp_path / "texts.txt").write_text("one text\n")
    assert main([verb, str(data), "--device", "cuda", "--workers", "2", "--no-track"]) != 0
    assert "leave out workers" in capsys.readouterr().err


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0, 1, 5, PIECE, PIECE + 1, 3 * PIECE, 1000]), min_size=1, max_size=8))
def test_tasks_cover_every_non_zero_once(sizes):
    indptr = np.cumsum([0, *sizes])
    columns = np.random.default_rng(0).integers(0, 99, indptr[-1], np.int32)
    tasks = tasks_of(Rows(indptr, columns, np.ones(indptr[-1], np.float32)), with_empty=True)
    pieces = {place: range(start, end) for _, start, end, place in tasks.table[: tasks.end_of_pieces]}
    found = {}
    for k in range(tasks.end_of_pieces, tasks.end):
        row, start, end, _ = tasks.table[k]
        found[row] = [j for p in range(start, end) for j in (pieces[p] if k < tasks.end_of_long else [p])]
    assert found == {row: list(range(indptr[row], indptr[row + 1])) for row in range(len(sizes))}
    assert len(pieces) <= most_pieces(indptr[-1])


def test_only_a_lanes_last_quad_can_be_past_the_row():
    for length in range(8, 4097, 8):
        lanes, quads, _ = Layout.of(length)
        assert 32 % lanes == 0 and 4 * lanes * (quads - 1) < length <= 4 * lanes * quads
