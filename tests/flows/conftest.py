"""Real commands in scratch homes. The servers start once and are shared."""

import io
import json
import os
import random
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest.mock import patch

import pytest

from artm_flows.cli import main

THEMES = [
    "river boat harbour sailor anchor island ocean captain voyage fisherman",
    "piano violin orchestra concert melody singer guitar rhythm opera composer",
    "tomato garden soil flower seed harvest orchard potato farmer tractor",
]


@dataclass(frozen=True)
class User:
    """Someone at a shell, with a home folder, a data folder and a current folder of their own."""

    root: Path
    variables: dict = field(default_factory=dict)
    program: tuple = (sys.executable, "-m", "artm_flows")

    def __post_init__(self):
        for folder in (self.cwd, self.personal):
            folder.mkdir(parents=True, exist_ok=True)

    cwd = property(lambda self: self.root / "cwd")
    personal = property(lambda self: self.root / "personal")
    home = property(lambda self: self.root / "artm дом")

    @property
    def environment(self):
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("PREFECT_", "MLFLOW_", "ARTM_"))}
        homes = {"ARTM_HOME": self.home, "HOME": self.personal, "USERPROFILE": self.personal}
        return kept | {name: str(value) for name, value in (homes | self.variables).items()}

    def with_variables(self, **variables):
        return replace(self, variables=self.variables | variables)

    def start(self, *arguments, program=None):
        command = [*(program or self.program), *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(command, cwd=self.cwd, env=self.environment | {"PYTHONUTF8": "1"}, **pipes)

    def finish(self, process, ok=True):
        out, err = process.communicate(timeout=600)
        assert (process.returncode == 0) == ok, err
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def artm(self, *arguments, ok=True):
        return self.finish(self.start(*arguments), ok)

    def json(self, *arguments):
        return json.loads(self.artm(*arguments, "--json").stdout)

    def error(self, *arguments):
        """The one line that a failing command ends with."""
        done = self.artm(*arguments, ok=False)
        *progress, line = done.stderr.splitlines()
        assert line.startswith("error: ") and not done.stdout
        assert not any("error" in each.lower().split() for each in progress)
        return line

    def python(self, code, *arguments):
        return self.finish(self.start(*arguments, program=(sys.executable, "-c", code))).stdout


class InProcess(User):
    """The commands run in the test's process, which saves seconds of imports for each."""

    def artm(self, *arguments, ok=True):
        with (
            patch.dict(os.environ, self.environment, clear=True),
            chdir(self.cwd),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
        ):
            status = main([str(each) for each in arguments])
        assert (status == 0) == ok and "Traceback" not in err.getvalue(), err.getvalue()
        return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture
def home(user, monkeypatch):
    """The same scratch home for calls made in the test's own process."""
    monkeypatch.setenv("ARTM_HOME", str(user.home))
    monkeypatch.chdir(user.cwd)
    return user.home


@pytest.fixture
def artm(home, capsys):
    """The command in this process, which is quicker when nothing is tracked."""

    def call(*arguments, status=0):
        try:
            code = main([str(each) for each in arguments])
        except SystemExit as stop:
            code = stop.code
        printed = capsys.readouterr()
        assert code == status, printed.err
        return printed

    return call


@pytest.fixture(scope="session")
def texts(tmp_path_factory):
    """120 documents on three themes, and then an empty one."""
    pick = random.Random(0)
    rows = [
        {"id": f"d{d}", "text": " ".join(pick.choices(THEMES[d % 3].split(), k=30)), "@by": f"author{d % 3}"}
        for d in range(120)
    ]
    path = tmp_path_factory.mktemp("data") / "themes.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in [*rows, {"id": "blank", "text": ""}]))
    return path


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """A user whose servers are up, and their addresses."""
    user = User(tmp_path_factory.mktemp("served"))
    try:
        yield user, user.json("up", "--prefect-port", 0, "--mlflow-port", 0, "--optuna-port", 0)
    finally:
        user.artm("down")


@pytest.fixture(scope="session")
def regular(served):
    """The user of those servers, for commands whose process is not what a test is about."""
    return InProcess(served[0].root)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture(autouse=True)
def wide_terminal(monkeypatch):
    """pytest's workers set a width of their own."""
    monkeypatch.setenv("COLUMNS", "160")
