"""The manual's examples run or parse, its links lead somewhere, and it leaves out nothing of the code's."""

import re
import runpy
import shlex
import subprocess
import sys
from copy import copy
from dataclasses import fields
from pathlib import Path

import polars as pl
import pytest
import yaml

from artm_engine.models.settings import ModelSettings
from artm_engine.regularizers import Regularizer
from artm_engine.schema import validate
from artm_engine.scores import Score
from artm_flows import Experiment
from artm_flows.cli import main
from artm_flows.experiment import options
from experiments.demo import paragraphs
from experiments.reference.commands import parser_of
from experiments.reference.pages import pages
from experiments.reference.settings import built_in

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
WRITTEN = [page for page in PAGES if not page.name.startswith("reference-")]
TUTORIAL = DOCS / "tutorial.md"
# A new user's first example, and those that start servers or workers, which outlast a call.
APART = {"README.md", "cluster.md", "schedules.md", "tracking.md"}
BLOCK = re.compile(r"(?:Save this as `(\S+)`:\n\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return [body for _, kind, body in BLOCK.findall(page.read_text("utf-8")) if kind == language]


def commands(text):
    """The arguments of each line that calls `artm`, without its comment and any redirection."""
    return [
        shlex.split(line.partition(" < ")[0], comments=True) for line in re.findall(r"(?m)^ *artm (.*)", text)
    ]


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@for_each([page for page in PAGES if blocks(page, "python") and page != TUTORIAL])
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    (script := tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("ARTM_HOME", str(tmp_path / "home"))
    if page.name in APART:
        subprocess.run([sys.executable, script], check=True)
    else:
        # The classes that a page defines are forgotten after it.
        for family in (Regularizer, Score):
            monkeypatch.setattr(family, "kinds", copy(family.kinds))
        runpy.run_path(str(script), run_name="__main__")


def test_the_tutorial_runs_on_a_sample_of_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARTM_HOME", str(tmp_path / "home"))
    paragraphs().gather_every(20).write_ndjson("sotu.jsonl")
    short_sweep = ["--no-track", "--trials", "2", "--finalists", "1", "--finalist-seeds", "1"]
    added = {"run": ["--no-track"], "update": ["--no-track"], "sweep": short_sweep}
    for name, language, body in BLOCK.findall(TUTORIAL.read_text("utf-8")):
        if name:
            Path(name).write_text(body, "utf-8")
        if language == "python":
            exec(body, {})
        for arguments in commands(body):
            # The servers' own tests cover these.
            if arguments[0] not in ("up", "schedule", "down"):
                assert main(arguments + added.get(arguments[0], [])) == 0, arguments

    named = re.findall(r"^\| `(\S+)` \|", TUTORIAL.read_text("utf-8"), re.MULTILINE)
    assert named and all(Path("speeches", name).is_file() for name in named)
    topics = pl.read_csv("speeches-updated/topics.csv")
    assert topics.filter("hidden")["id"].to_list() == [9] and "Money" in topics["name"]
    assert pl.read_csv("new-topics.csv").shape == (2, 31)
    assert Path("best/sweep.html").is_file()


@for_each([page for page in WRITTEN if commands(page.read_text("utf-8"))])
def test_a_pages_commands_are_understood(page):
    for command, *arguments in commands(page.read_text("utf-8")):
        given = vars(parser_of(command).parse_intermixed_args(arguments))
        # A plug-in's file is not at hand.
        if command in ("run", "sweep") and "plugins" not in given:
            validate(Experiment, {"input": "a"} | {name: given[name] for name in given if name in options()})


@for_each([page for page in WRITTEN if blocks(page, "yaml")])
def test_a_pages_experiment_files_are_valid(page):
    for text in blocks(page, "yaml"):
        validate(Experiment, {"input": "a"} | yaml.safe_load(text))


@for_each(PAGES)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_reference_is_current():
    stale = [name for name, text in pages().items() if (DOCS / name).read_text("utf-8") != text]
    assert stale == [], "run `python -m experiments.reference`"


def test_every_model_setting_is_explained_outside_the_reference():
    manual = "".join(page.read_text("utf-8") for page in WRITTEN)
    assert [field.name for field in fields(ModelSettings) if f"`{field.name}`" not in manual] == []


def test_every_regularizer_is_among_the_objectives():
    objectives = (DOCS / "objectives.md").read_text("utf-8")
    assert [kind for kind in built_in(Regularizer) if f"`{kind}`" not in objectives] == []
