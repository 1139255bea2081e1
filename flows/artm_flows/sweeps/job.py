"""The order of a sweep's steps, which is the same with and without Prefect and MLflow."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from artm_flows import job
from artm_flows.experiment import Experiment
from artm_flows.outputs import Destination
from artm_flows.preparing import Orchestrator, directly, prepare
from artm_flows.sweeps import results
from artm_flows.sweeps.outcome import Outcome, explore
from artm_flows.sweeps.report import SweepReport
from artm_flows.sweeps.study import Study


class SweepTracker:
    """Is told how a sweep goes. This one keeps nothing."""

    registers = False

    def on_progress(self, study: Study) -> None:
        pass

    def final_run(self, run: Experiment, batches: Path) -> AbstractContextManager[job.Tracker]:
        return nullcontext(job.Tracker())

    def record(self, report: SweepReport, outcome: Outcome) -> SweepReport:
        return report


def check_destination(experiment: Experiment) -> None:
    job.check_destination(experiment)
    if experiment.out:
        Destination.in_folder(experiment.out, results.FILES).check()


def carry_out(experiment: Experiment, tracker: SweepTracker, step: Orchestrator = directly) -> SweepReport:
    """The recommended model is an ordinary run's, which is why its experiment file reproduces it."""
    check_destination(experiment)
    # Trials run whole on a worker, so the last fit may be one that only this machine can do.
    with (
        job.on_cluster(experiment, step, insists=False),
        job.within_budget(experiment.model.memory_budget, step),
    ):
        batches, reused = prepare(experiment, step)
        outcome = step(explore)(experiment, batches, tracker.on_progress)
        run = results.recommended(experiment, outcome)
        if tracker.registers:
            run = run.model_copy(update={"register_as": results.registry_name(experiment, outcome)})
        with tracker.final_run(run, batches) as recorder:
            report = replace(job.finish(run, batches, recorder, step), batches_reused=reused)
    with Destination.in_folder(report.out, results.FILES).write() as draft:
        results.write(draft, run, outcome)
    return tracker.record(results.sweep_report(report, outcome), outcome)
