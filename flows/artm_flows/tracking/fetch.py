"""Finding a model in MLflow by its run or its name in the registry."""

import re
from pathlib import Path

from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts

from artm_flows.tracking import pyfunc, store

PREFERRED_ALIAS = "champion"


def download_model(reference: str, into: Path) -> Path:
    """Copy the model and return its saved folder. Nothing in it is run, whatever its MLmodel file says."""
    client = store.connect()
    unknown = f"'{reference}' is not a folder, nor a model that MLflow can find"
    with store.as_default(client), store.refusals(unknown):
        copy = download_artifacts(_location(client, reference), dst_path=str(into))
    return Path(copy, "data", "model")


def _location(client: MlflowClient, reference: str) -> str:
    if run := re.fullmatch(rf"(?:runs:/)?([0-9a-f]{{32}})(?:/{pyfunc.NAME})?/?", reference):
        outputs = client.get_run(run[1]).outputs
        if not (outputs and outputs.model_outputs):
            raise LookupError("that run has no model")
        return f"models:/{outputs.model_outputs[0].model_id}"
    name = reference.removeprefix("models:/")
    if re.search(r"[/@]|^m-[0-9a-f]{32}$", name):
        return f"models:/{name}"
    return f"models:/{name}/{client.get_registered_model(name).aliases.get(PREFERRED_ALIAS, 'latest')}"
