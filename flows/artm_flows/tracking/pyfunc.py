"""The model as an MLflow pyfunc that takes raw text. It is data and a module's name: no pickle, no code."""

import json
import re
import tempfile
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import pandas as pd
from mlflow import MlflowClient
from mlflow.entities import LoggedModelOutput
from mlflow.models import Model

import artm_engine
from artm_engine.budget import working_folder
from artm_engine.errors import InputError
from artm_engine.models.artm import ARTM
from artm_engine.models.exports.tables import predictions, topic_columns
from artm_engine.models.exports.theta_table import provenance
from artm_engine.models.inputs import as_corpus
from artm_engine.text.readers.columns import find_column
from artm_flows import DISTRIBUTION
from artm_flows.errors import without_credentials
from artm_flows.tracking.liveness import process_tags

NAME = "model"


class TopicModel:
    """What `mlflow.pyfunc.load_model` wraps."""

    def __init__(self, model: ARTM) -> None:
        self.model, self.about = model, provenance(model.fitted_)

    def get_raw_model(self) -> ARTM:
        return self.model

    def predict(self, data: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """θ of a string, of strings, or of a table with one column or the text's column; a row each.

        A model with a label or a target adds `predicted`, and one that suggests adds `suggested`.
        """
        table = pd.DataFrame([data] if isinstance(data, str) else data)
        # With no rows, one empty document still gives the columns and their types.
        corpus = as_corpus(self._documents(table) if len(table) else [""], self.model.encoder_)
        inference, rows = self.model.infer(corpus), slice(len(table))
        result = pd.DataFrame(inference.theta[rows], index=table.index, columns=topic_columns(self.model))
        for name, values in predictions(self.model, corpus, inference).items():
            cells = values.to_list() if values.dtype.is_nested() else values.to_numpy()
            result[name] = pd.Series(cells[rows], table.index)
        result.attrs.update(self.about.items())
        return result

    def _documents(self, table: pd.DataFrame) -> Any:
        """A table with the text is read as `artm transform` reads it, authors and links included."""
        names, encoder = list(map(str, table.columns)), self.model.encoder_
        wanted = [*re.split("[+,]", encoder.read_settings.text or "text"), "text"]
        if len(names) > 1 and not (find_column(wanted, names) or encoder.languages):
            raise InputError(f"the table needs one column called '{wanted[0].strip()}'; it has {names}")
        if len(names) > 1 or find_column(list(encoder.languages), names):
            # Rows, since a frame of numbers and gaps would be taken for counts.
            return table.to_dict("records")
        return table.iloc[:, 0].fillna("").astype(str).tolist() if names else [""] * len(table)


def _load_pyfunc(path: str) -> TopicModel:
    return TopicModel(artm_engine.ARTM.load(path))


def log_model(
    client: MlflowClient, experiment_id: str, run_id: str, saved: Path, about: dict[str, str]
) -> str:
    """Add a saved model to a run, as `runs:/<run_id>/model`, and return its id.

    `mlflow.pyfunc.log_model` would go to the process's global tracking address, which is the user's to set.
    """
    logged = client.create_logged_model(experiment_id, NAME, source_run_id=run_id, tags=process_tags())
    model_id: str = logged.model_id
    with tempfile.TemporaryDirectory(dir=working_folder()) as scratch:
        folder = str(Path(scratch, NAME))
        mlflow.pyfunc.save_model(
            folder,
            loader_module=__name__,
            data_path=str(saved),
            mlflow_model=Model(artifact_path=logged.artifact_location, run_id=run_id, model_id=model_id),
            metadata=about,
            pip_requirements=_requirements(),
        )
        client.log_model_artifacts(model_id, folder)
    client.finalize_logged_model(model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(model_id, step=0)])
    return model_id


def _requirements() -> list[str]:
    """This package, from where it was installed (PEP 610). On PyPI its name could be a stranger's."""
    origin = json.loads(distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    pinned = [f"mlflow=={mlflow.__version__}"]
    if "url" not in origin:
        return pinned
    url = origin["url"] if origin["url"].startswith("ssh:") else without_credentials(origin["url"])
    if repository := origin.get("vcs_info"):
        url = f"{repository['vcs']}+{url}@{repository['commit_id']}"
    return [*pinned, f"{DISTRIBUTION} @ {url}"]
