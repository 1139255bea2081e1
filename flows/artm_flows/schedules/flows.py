"""The three jobs as flows to deploy. Their parameters are text, which the UI shows as a form."""

import logging
from contextlib import ExitStack
from pkgutil import resolve_name
from typing import Any

import yaml
from filelock import FileLock
from prefect import Flow, flow, get_client, get_run_logger
from prefect.runtime import deployment, flow_run

from artm_engine.errors import SettingsError
from artm_flows.errors import TrackingError, one_line
from artm_flows.experiment import SHORT_NAMES, Experiment
from artm_flows.home import state_folder
from artm_flows.tracking import orphans
from artm_flows.tracking.connection import keep_secrets_out_of_logs
from artm_flows.tracking.environment import client_environment

SCHEDULE_TAG = "artm-schedule"
_FIELDS = ("input", "topics", "seed", "register_as")


def parameters(settings: dict[str, Any]) -> dict[str, str]:
    """Flat settings as these flows take them."""
    short = {name: short for short, name in SHORT_NAMES.items()}
    rest = {short.get(name, name): value for name, value in settings.items()}
    own = {name: str(rest.pop(name)) for name in _FIELDS if rest.get(name) is not None}
    return own | {"settings": yaml.safe_dump(rest, allow_unicode=True, sort_keys=False) if rest else ""}


def _deployable(job: str, target: str, description: str) -> Flow[..., None]:
    # The form cannot edit a mapping, and asks for a type before it takes an optional number.
    def launch(
        input: str, topics: str = "", seed: str = "", register_as: str = "", settings: str = ""
    ) -> None:
        """Carry out the job.

        Args:
            input: A file, a folder, a pattern or an experiment file: its full path on the worker's machine.
            topics: The number of topics, or 'auto'.
            seed: The same seed gives the same model.
            register_as: The model's name in MLflow's registry.
            settings: Any other settings, as the lines of an experiment file.
        """
        given = {"topics": topics, "seed": seed, "register_as": register_as}
        chosen = {name: value.strip() for name, value in given.items() if value.strip()}
        if not input.strip():
            raise SettingsError("the setting 'input' is required")
        _carry_out(target, input.strip(), _parsed(settings) | chosen)

    # Prefect finds a flow again by its function's name.
    launch.__name__ = launch.__qualname__ = job
    return flow(name=f"artm-{job}", description=description, persist_result=False)(launch)


run = _deployable("run", "artm_flows.flow:run_flow", "Find the topics in documents.")
sweep = _deployable("sweep", "artm_flows.sweeps.flow:sweep_flow", "Search the settings of a model.")
update = _deployable("update", "artm_flows.refresh.flow:update_flow", "Teach a model new documents.")
JOBS = {"run": run, "sweep": sweep, "update": update}


def _parsed(lines: str) -> dict[str, Any]:
    try:
        values = yaml.safe_load(lines) or {}
    except (yaml.YAMLError, ValueError) as error:
        raise SettingsError(f"the settings are not valid YAML: {one_line(error)}") from None
    if not isinstance(values, dict):
        raise SettingsError("the settings must be lines such as 'min_df: 10'")
    return {str(name): value for name, value in values.items()}


def _carry_out(target: str, source: str, settings: dict[str, Any]) -> None:
    keep_secrets_out_of_logs()
    with client_environment(), get_client(sync_client=True) as client, ExitStack() as stack:
        client.update_flow_run(flow_run.id, tags=[*flow_run.tags, orphans.prefect_tag()])
        experiment = Experiment.load(source, **settings)
        if SCHEDULE_TAG in flow_run.tags:
            # Prefect's slot is a lease, which runs out if the machine sleeps or the server is away.
            stack.enter_context(FileLock(state_folder("locks") / f"schedule-{deployment.id}.lock"))
            latest = state_folder("schedules") / str(deployment.name)
            experiment = Experiment.load(experiment, out=experiment.out or latest)
        orphans.end_runs(client)
        logging.getLogger("artm_flows").setLevel(logging.INFO)
        report = resolve_name(target).fn(experiment)
    for note in report.notes:
        get_run_logger().warning(note)
        # Nobody reads the notes of a run that is shown as completed.
        if note.startswith("MLflow did not record"):
            raise TrackingError(f"{note}. The results are in {report.out}")
