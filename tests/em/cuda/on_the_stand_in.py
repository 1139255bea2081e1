"""What only the compiled kernels and the real numba-cuda can show."""

import gc
import re
import subprocess
from itertools import product
from unittest.mock import Mock

import numpy as np
import pytest
from cuda.pathfinder import DynamicLibNotFoundError, find_nvidia_binary_utility
from numba import cuda

from artm_engine import ARTM, ArtmError, Corpus
from artm_engine.em.cuda import e_kernels, launching, m_kernels
from artm_engine.em.cuda.card import Card
from artm_engine.em.cuda.finding import find_card
from artm_engine.em.cuda.warp import Layout
from artm_engine.em.workers import Workers
from artm_engine.models.fitting.training import Training
from artm_engine.models.settings import ModelSettings
from tests.em.cuda.on_any_card import DRIVER, LONG_TEXTS, RELATIVE, X, short_pieces  # noqa: F401

# numba-cuda builds for an H100 as sm_90a.
CAPABILITIES = (8, 0, ""), (9, 0, "a")
E_STEP = e_kernels.sum_pieces, e_kernels.update_documents, e_kernels.count_words
M_STEP = [each for each in vars(m_kernels).values() if getattr(each, "__module__", "") == m_kernels.__name__]


@pytest.mark.parametrize("n_topics", [128, 256])
def test_the_launched_kernels_compile_with_everything_in_registers(tmp_path, n_topics):
    ARTM(
        n_topics, **LONG_TEXTS | {"max_passes": 1, "init": "random"}, regularizers=RELATIVE[:1], device="cuda"
    ).fit(X)
    for function, capability in product((*E_STEP, *M_STEP), CAPABILITIES):
        # One signature: a second would be compiled in the middle of a fit.
        (kernel,) = launching.kernel(function, Layout.of(n_topics)).overloads.values()
        text = kernel.inspect_asm(capability)
        assert "ld.global.v4.f32" in text and not re.search(r"\.f64|\.local|\bcall\b", text)
        assert function in M_STEP or not re.search(r"(div|rem)\.[su]", text)
        (source := tmp_path / "kernel.ptx").write_text(text)
        flags = "-v", "-arch=sm_{}{}{}".format(*capability), "-o", tmp_path / "kernel.cubin"
        command = [find_nvidia_binary_utility("ptxas"), *flags, source]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        assert " 0 bytes stack frame, 0 bytes spill stores" in report
        assert int(re.search(r"Used (\d+) registers", report)[1]) <= 128


def test_no_matrix_crosses_between_passes():
    wide = Corpus.from_matrix(np.random.default_rng(0).poisson(0.02, (90, 300)))
    settings = ModelSettings(3, **LONG_TEXTS, init="random", regularizers=RELATIVE[::2], device="cuda")
    training = Training(settings, wide, Workers(1))
    rows = training.passes(fitted := training.start())
    next(rows)
    DRIVER.copied.clear()
    allocated = DRIVER.memory.end
    next(rows)
    assert DRIVER.memory.end == allocated
    assert max(DRIVER.copied) < fitted.state.phi.nbytes / 2
    assert fitted.delivered.phi.nbytes == DRIVER.copied[-1]


def test_a_fit_gives_its_memory_back_without_the_garbage_collector():
    held = cuda.current_context().memory_manager.allocations
    gc.collect()
    gc.disable()
    try:
        before = len(held)
        options = LONG_TEXTS | {"max_passes": 1, "inference_passes": 1, "init": "random"}
        model = ARTM(3, **options, regularizers=RELATIVE[::2], device="cuda").fit(X)
        assert model.transform(X).size and len(held) == before
    finally:
        gc.enable()


def test_an_old_driver_or_half_a_compiler_is_one_line(monkeypatch):
    monkeypatch.setattr(DRIVER, "version", 11080)
    with pytest.raises(ArtmError, match="this one is for CUDA 11; update it"):
        find_card()
    monkeypatch.setattr(cuda.runtime, "get_version", Mock(side_effect=DynamicLibNotFoundError))
    with pytest.raises(ArtmError, match="cannot find NVIDIA's compiler"):
        find_card()


def test_a_full_card_is_one_line():
    with pytest.raises(ArtmError, match=r"the GPU cannot give 4\.00 GB more"):
        Card().empty((10**9,))
