"""Finding a model in MLflow by its run or its name in the registry."""

import re
from pathlib import Path

from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts
from mlflow.entities.model_registry import ModelVersion

from artm_flows.tracking import pyfunc, store

CHAMPION = "champion"


def download_model(reference: str, into: Path) -> Path:
    """Copy the model and return its saved folder. Nothing in it is run, whatever its MLmodel file says."""
    client = store.connect()
    with store.as_default(client), store.refusals(_unknown(reference)):
        copy = download_artifacts(_location(client, reference), dst_path=str(into))
    return Path(copy, "data", "model")


def source_run(reference: str) -> str:
    """The id of the run that made the model which `reference` means now."""
    client = store.connect()
    with store.refusals(_unknown(reference)):
        place = _location(client, reference).removeprefix("models:/")
        name, *rest = re.split(r"([/@])", place, maxsplit=1)
        if not rest:
            return str(client.get_logged_model(name).source_run_id)
        if rest[0] == "@":
            return str(client.get_model_version_by_alias(name, rest[1]).run_id)
        return str(client.get_model_version(name, rest[1]).run_id)


def download_artifact(run_id: str, name: str, into: Path) -> None:
    """Copy a run's artifact to `into / name`, if it has one."""
    client = store.connect()
    with store.as_default(client), store.refusals(f"MLflow cannot give '{name}' of run {run_id}"):
        if any(each.path == name for each in client.list_artifacts(run_id, name.rpartition("/")[0] or None)):
            into.mkdir(parents=True, exist_ok=True)
            client.download_artifacts(run_id, name, str(into))


def versions(client: MlflowClient, name: str) -> dict[int, ModelVersion]:
    """By number, in order."""
    query = f"name = '{name}'"
    pages = [client.search_model_versions(query)]
    while pages[-1].token:
        pages.append(client.search_model_versions(query, page_token=pages[-1].token))
    return dict(sorted((int(each.version), each) for page in pages for each in page))


def _unknown(reference: str) -> str:
    return f"'{reference}' is not a folder, nor a model that MLflow can find"


def _location(client: MlflowClient, reference: str) -> str:
    if run := re.fullmatch(rf"(?:runs:/)?([0-9a-f]{{32}})(?:/{pyfunc.NAME})?/?", reference):
        outputs = client.get_run(run[1]).outputs
        if not (outputs and outputs.model_outputs):
            raise LookupError("that run has no model")
        return f"models:/{outputs.model_outputs[0].model_id}"
    name = reference.removeprefix("models:/")
    bare = name.removesuffix("/latest")
    if re.search(r"[/@]|^m-[0-9a-f]{32}$", bare):
        return f"models:/{name}"
    champion = client.get_registered_model(bare).aliases.get(CHAMPION) if bare == name else None
    if not (version := champion or max(versions(client, bare), default=None)):
        raise LookupError("that name has no version")
    return f"models:/{bare}/{version}"
