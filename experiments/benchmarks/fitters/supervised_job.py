"""A supervised peer's job: train on the first documents, and predict the others."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from experiments.benchmarks.fitters.job import Job


class Supervised(Job):
    """`answers` are those of the training documents. Each setting's result goes to a file of its own."""

    def __init__(self) -> None:
        super().__init__()
        texts, self.answers = self.documents.texts(), self.options["answers"]
        self.training, self.test = texts[: len(self.answers)], texts[len(self.answers) :]
        self._n_reported = 0

    def report(self, setting: str, fit_seconds: float, predict: Callable[[], Any]) -> None:
        predictions, seconds = timed(predict)
        np.savez(
            f"rung-{self._n_reported:02}.npz",
            setting=setting,
            seconds=[fit_seconds, seconds],
            outputs=predictions,
        )
        self._n_reported += 1


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start
