"""A run's part in the registry: the champion whose ids it takes, and the version that it adds."""

from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path

from mlflow import MlflowClient

from artm_engine import Corpus
from artm_engine.models.artm import ARTM
from artm_engine.models.exports import tables
from artm_flows.experiment import Experiment
from artm_flows.refresh import drift, proposals, registry
from artm_flows.refresh.candidate import Candidate
from artm_flows.refresh.gates import Gate
from artm_flows.report import Report
from artm_flows.tracking import fetch


class Publisher:
    """Holds the name from the first use until `close`, so that no other version comes in between."""

    def __init__(self, client: MlflowClient, experiment: Experiment, batches: Path) -> None:
        self._client, self._experiment, self._batches = client, experiment, batches
        self._held = ExitStack()
        self._versions: registry.Registry | None = None
        self._candidate: Candidate | None = None
        self._propose = proposals.edited
        self._at_start = fetch.versions(client, experiment.register_as) if experiment.register_as else {}

    def champion(self) -> ARTM | None:
        """For a refit. A model that is published without this call has ids of its own, as an edit has."""
        self._propose = proposals.refitted
        champion = self._opened().champion
        return champion.model if champion else None

    def propose(self, versions: registry.Registry, candidate: Candidate) -> None:
        """For an update, which has held the name since it took the champion."""
        self._versions, self._candidate = versions, candidate

    def publish(self, report: Report, model: ARTM, run_id: str, model_id: str) -> Report:
        versions = self._opened()
        candidate = self._candidate or self._propose(
            self._experiment, model, Corpus.open(self._batches), versions
        )
        if not self._experiment.exploring.excerpts:
            candidate = candidate.without_text()
        version, promoted = versions.publish(candidate, run_id, model_id)
        gates = list(candidate.gates)
        if candidate.passed and not promoted:
            gates.append(Gate("turn", False, "another version was published in the meantime"))
        report = replace(
            report,
            registered=f"{versions.name}/{version}",
            promoted=promoted,
            champion=f"{versions.name}/{versions.current}" if versions.current else None,
        )
        tables.name_registered(report.out, f"{versions.name}/{version}")
        verdict = {
            "gates": list(map(asdict, gates)),
            "retried": candidate.retried,
            "left_out": candidate.refused,
        }
        return drift.with_drift(report, model, **verdict)

    def close(self) -> None:
        self._held.close()

    def _opened(self) -> registry.Registry:
        if self._versions is None:
            name = str(self._experiment.register_as)
            self._versions = self._held.enter_context(registry.opened(self._client, name))
            # An update that came in while this run trained has documents that the run's input may lack.
            meanwhile = self._versions.versions.keys() - self._at_start.keys()
            self._versions.waiting = sorted({*self._versions.waiting, *meanwhile})
        return self._versions
