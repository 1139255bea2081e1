"""Where a fit or an inference runs. Nothing here touches the GPU until it is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from artm_engine.em.workers import Workers
from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    from artm_engine.em.cuda.card import Card


class CardWorkers(Workers):
    """Threads that come with a GPU, which then runs the passes and the inference that they are given."""

    def __init__(self, threads: Workers, card: Card) -> None:
        vars(self).update(vars(threads))
        self.card = card


def on_device(workers: Workers, device: str) -> Workers:
    """The same threads, with the GPU if the device is cuda."""
    if device == "cpu" or isinstance(workers, CardWorkers):
        return workers
    if device != "cuda":
        raise SettingsError(f"device is {device!r:.40}; give cpu or cuda")
    from artm_engine.em.cuda.finding import find_card

    return CardWorkers(workers, find_card())
