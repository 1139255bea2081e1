"""The manual's Python examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from artm_engine.models.settings import ModelSettings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "page.py").write_text("\n".join(examples(page)), "utf-8")
    environment = os.environ | {"ARTM_HOME": str(tmp_path / "home")}
    command = [sys.executable, str(tmp_path / "page.py")]
    done = subprocess.run(command, cwd=tmp_path / "work", env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_model_setting_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [field.name for field in fields(ModelSettings) if f"`{field.name}`" not in manual] == []
