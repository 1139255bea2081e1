import gc
import os
from pathlib import Path

import pytest

# Roughly the longest first, so that no worker is left alone with one of them at the end.
SLOW = [
    "test_failures.py",
    "test_tracking.py",
    "test_schedules.py",
    "test_installed.py",
    "test_refresh.py",
    "test_docs.py",
    "test_cuda.py",
    "test_command.py",
    "test_cluster.py",
    "test_papers.py",
    "test_stack.py",
    "test_agreement.py",
]


def pytest_configure():
    # Idle threads of OpenBLAS and OpenMP would spin on the core that another worker needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # The libraries make millions of objects that stay alive, and searching them for garbage is slow.
    gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """The library's tests come first: they compile the kernels, and no server idles beside them."""

    def turn(item):
        if item.path.name in SLOW:
            return SLOW.index(item.path.name)
        return len(SLOW) if item.nodeid.startswith("tests/flows/") else -1

    items.sort(key=turn)


@pytest.fixture(scope="session")
def corpora():
    """The public corpora beside the checkout: optional on a developer's machine, required in CI."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "corpora"
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the public corpora are not in ../shared/corpora")
    return folder
