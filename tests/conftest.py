import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpora():
    """The public corpora beside the checkout: optional on a developer's machine, required in CI."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "corpora"
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the public corpora are not in ../shared/corpora")
    return folder
