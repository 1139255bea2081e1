"""Finding a model in MLflow by its run or its name in the registry."""

import re
from pathlib import Path
from typing import NamedTuple

from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts
from mlflow.entities.model_registry import ModelVersion

from artm_flows.tracking import pyfunc, store

CHAMPION = "champion"
NEXT_ID = "artm.next_topic_id"


class Registered(NamedTuple):
    version: str
    """As `name/3`."""
    run_id: str
    next_id: int
    """No version of the name has used a topic id from this one on."""


def download_model(reference: str, into: Path) -> Path:
    """Copy the model and return its saved folder. Nothing in it is run, whatever its MLmodel file says."""
    return download_from(store.connect(), reference, into)


def download_from(client: MlflowClient, reference: str, into: Path) -> Path:
    with store.as_default(client), store.refusals(_unknown(reference)):
        copy = download_artifacts(_location(client, reference), dst_path=str(into))
    return Path(copy, "data", "model")


def registered(reference: str) -> Registered | None:
    """The version that `reference` means now, if it is a name in the registry."""
    client = store.connect()
    with store.refusals(_unknown(reference)):
        name, *rest = re.split(r"([/@])", _location(client, reference).removeprefix("models:/"), maxsplit=1)
        if not rest:
            return None
        number = client.get_model_version_by_alias(name, rest[1]).version if rest[0] == "@" else rest[1]
        next_id = int(client.get_registered_model(name).tags.get(NEXT_ID, 0))
        return Registered(
            f"{name}/{number}", str(client.get_model_version(name, str(number)).run_id), next_id
        )


def source_run(reference: str) -> str:
    """The id of the run that made the model which `reference` means now."""
    if version := registered(reference):
        return version.run_id
    client = store.connect()
    with store.refusals(_unknown(reference)):
        return str(
            client.get_logged_model(_location(client, reference).removeprefix("models:/")).source_run_id
        )


def download_artifact(run_id: str, name: str, into: Path, client: MlflowClient | None = None) -> None:
    """Copy a run's artifact to `into / name`, if it has one."""
    client = client or store.connect()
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
