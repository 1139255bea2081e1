"""Install each library that a benchmark compares in its own environment, and run a job there."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from experiments.benchmarks.corpora import ROOT, SCRATCH
from experiments.benchmarks.fitters.job import Documents, Result

FITTERS = {
    "artm": "ours",
    "bigartm": "bigartm",
    "tomotopy": "tomotopy_lda",
    "topica": "topica_lda",
    "mallet": "mallet",
}
PYPI = {
    "bigartm": ["bigartm10==0.10.1", "six", "protobuf==3.20.3"],
    "tomotopy": ["tomotopy==0.14.*"],
    "topica": ["topica==0.62.*"],
    "pyldavis": ["pyldavis==3.4.*"],
    "bm25s": ["bm25s", "numba"],
    "topicnet": ["topicnet==0.9.0", "bigartm10==0.10.1", "setuptools<80"],
    "bitermplus": ["bitermplus==1.0.*"],
    "minilm": ["onnxruntime", "tokenizers", "huggingface_hub"],
    "nltk": ["nltk==3.*", "numpy"],
    "gensim": ["gensim==4.4.*"],
    # pymorphy3 as it comes, without the `fast` extra that the product installs.
    "sklearn": ["scikit-learn", "pystemmer", "pymorphy3"],
}
CONDA_FORGE = {"mallet": ["mallet=2.0.8"]}


def fit(library: str, documents: Documents, **options: Any) -> Result:
    """Fit in a new process. Every library takes `topics`, `threads`, `passes` and `seed`."""
    return run(library, FITTERS[library], documents, options)


def score(library: str, documents: Documents, **options: Any) -> Result:
    """A peer's coherence `measures` of the `lists` of word ids, in place of Φ, with its CPU time."""
    return run(library, f"{library}_coherence", documents, options)


def run(library: str, module: str, documents: Documents, options: dict[str, Any]) -> Result:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        documents.save(folder / "documents.npz")
        (folder / "options.json").write_text(json.dumps(options))
        execute(library, module, folder)
        return Result.load(folder / "result.npz")


def execute(library: str, module: str, folder: Path, *arguments: str) -> str:
    """Run a module of `fitters` in the library's environment, and give what it prints."""
    programs = install(library)
    python = programs / "python" if library in PYPI else Path(sys.executable)
    environment = os.environ | {
        "PYTHONPATH": str(ROOT),
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
    }
    command = [str(python), "-m", f"experiments.benchmarks.fitters.{module}", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{library} failed:\n{done.stderr[-3000:]}")
    return done.stdout


def install(library: str) -> Path:
    """The folder of the library's programs, installed on first use."""
    home = SCRATCH / library
    uv = os.environ.get("UV", "uv")
    if library in PYPI:
        packages = [*PYPI[library], "scipy"]
        commands = [
            [uv, "venv", "--clear", "--no-project", "--python", sys.executable, str(home)],
            [uv, "pip", "install", "--no-config", "--python", str(home), *packages],
        ]
    elif library in CONDA_FORGE:
        packages = CONDA_FORGE[library]
        commands = [["micromamba", "create", "--yes", "--prefix", str(home), "-c", "conda-forge", *packages]]
    else:
        return Path(sys.executable).parent
    installed = home / "installed.json"
    if not installed.exists() or json.loads(installed.read_text()) != packages:
        for command in commands:
            subprocess.run([*command, "--quiet"], check=True)
        installed.write_text(json.dumps(packages))
    return home / "bin"
