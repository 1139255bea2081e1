"""A sweep as a Prefect flow."""

from prefect import flow
from prefect.runtime import flow_run

from artm_flows.experiment import Experiment
from artm_flows.flow import as_task, deliver, orchestrated
from artm_flows.sweeps.job import carry_out
from artm_flows.sweeps.recorder import recording_sweep, sweep_title
from artm_flows.sweeps.report import SweepReport


@flow(
    name="artm-sweep",
    flow_run_name=lambda: sweep_title(flow_run.parameters["experiment"]),
    persist_result=False,
)
def sweep_flow(experiment: Experiment) -> SweepReport:
    """Search the model's settings, then train, record and register the recommended model."""
    experiment = Experiment.load(experiment)
    with orchestrated() as tags:
        with recording_sweep(experiment, tags) as tracker:
            report = carry_out(experiment, tracker, as_task)
        deliver(report)
        return report
