"""Recording an edited model in MLflow, as a Prefect flow."""

from pathlib import Path

from prefect import flow

from artm_flows import steps
from artm_flows.experiment import Experiment
from artm_flows.flow import as_task, deliver, named_after_experiment, orchestrated
from artm_flows.report import Report
from artm_flows.tracking.recorder import recording


@flow(name="artm-edit", flow_run_name=named_after_experiment, persist_result=False)
def edit_flow(experiment: Experiment, batches: Path, saved: Path, earlier: str) -> Report:
    """Write an edited model's results, record them in MLflow, and register the model."""
    with orchestrated() as tags:
        with recording(experiment, batches, tags | {"mlflow.source.name": "artm edit"}) as tracker:
            report = tracker.record(as_task(steps.evaluate)(experiment, batches, saved, earlier))
        return deliver(report)
