"""The built package, outside the checkout, on real corpora, as the two UIs show it."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

CHECKOUT = Path(__file__).parents[2]
UV = os.environ.get("UV") or shutil.which("uv") or "uv"
CORPORA = {"20ng": (18_846, "god"), "ru_rt": (4_167, "матч")}


def uv(*arguments):
    subprocess.run([UV, "--quiet", *map(str, arguments)], cwd=CHECKOUT, check=True)


@pytest.fixture(scope="module")
def reports(corpora, served, tmp_path_factory):
    """A run on each corpus by an `artm` that is installed in a new environment, at the locked versions."""
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--out-dir", folder)
    (package,) = folder.glob("*.whl")
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "--no-hashes", "-o", folder / "locked.txt")
    uv("venv", folder / "env")
    uv("pip", "install", "--no-compile-bytecode", "-p", folder / "env", "-c", folder / "locked.txt", package)
    command = shutil.which("artm", path=folder / "env" / ("Scripts" if os.name == "nt" else "bin"))
    # Compiling what is imported is far quicker than compiling all that is installed.
    user = replace(served[0].with_variables(PYTHONDONTWRITEBYTECODE="", PYTHONPATH=""), program=(command,))
    return {name: user.json("run", corpora / name / f"{name}.jsonl.xz", "--out", name) for name in CORPORA}


def test_an_install_from_git_has_every_file_and_a_command_that_runs(user, tmp_path):
    """Compiling its kernels and dependencies, as for the wheel's runs, would take most of a minute."""
    target = tmp_path / "env"
    uv("pip", "install", "--no-deps", "-p", sys.executable, "--target", target, f"git+{CHECKOUT.as_uri()}")
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", "artm_engine", "flows/artm_flows"]
    committed = subprocess.check_output(listing, cwd=CHECKOUT, text=True).splitlines()
    assert committed and [f for f in committed if not (target / f.removeprefix("flows/")).is_file()] == []
    installed = user.with_variables(PYTHONPATH=target)
    assert Path(installed.python("import artm_flows; print(artm_flows.__file__)")).is_relative_to(target)
    command = shutil.which("artm", path=target / "bin")
    assert "--topics" in replace(installed, program=(command,)).artm("run", "--help").stdout


def test_the_main_job_runs(reports):
    for name, (documents, word) in CORPORA.items():
        report = reports[name]
        assert report["documents"] == documents and report["scores"]["npmi"] > 0.1 and report["run_id"]
        assert any(word in map(str.lower, topic["words"]) for topic in report["topics"])


@pytest.mark.parametrize("name", CORPORA)
def test_the_run_shows_in_both_uis(reports, served, browser, name):
    report, title = reports[name], f"{name}, seed 0"
    expect.set_options(timeout=60_000)
    with browser.new_page(viewport={"width": 1500, "height": 1000}) as page:
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(served[1]["mlflow"])
        page.get_by_role("link", name=name).first.click()
        expect(page.get_by_role("link", name=title).first).to_be_visible()
        page.goto(report["run_url"])
        for text in (title, "heldout_perplexity", "random_state", "Finished"):
            expect(page.get_by_text(text).first).to_be_visible()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("topics.csv", exact=True).first.click()
        expect(page.get_by_text(", ".join(report["topics"][0]["words"])).first).to_be_visible()

        page.goto(served[1]["prefect"] + "/runs")
        page.get_by_role("link", name=title).first.click()
        expect(page.get_by_text(f"MLflow run {report['run_id']}")).to_be_visible()
        page.get_by_role("tab", name="Task Runs").click()
        for step in ("preprocess", "batch", "train", "evaluate"):
            expect(page.get_by_role("link", name=step, exact=True).first).to_be_visible()
        assert not [url for url in requested if url.startswith("http") and "//127.0.0.1:" not in url]
