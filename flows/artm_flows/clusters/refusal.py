"""What the settings alone show to be impossible on a cluster, so that no reading is spent on it."""

from dataclasses import replace
from typing import cast

from artm_engine.errors import SettingsError
from artm_engine.models.fitting.loops import check_distributable
from artm_engine.models.fitting.resolved import Resolved
from artm_engine.models.settings import ModelSettings

OBSTACLES = {
    "authors": "ties each document to others",
    **dict.fromkeys(("bigram_model", "sentence_model", "message_author"), "needs the words in order"),
}


def check_settings(settings: ModelSettings) -> None:
    from artm_engine.models.links.sources import graphs_of

    if name := next((name for name in OBSTACLES if getattr(settings, name)), None):
        raise SettingsError(
            f"this model cannot be distributed: {name} {OBSTACLES[name]}; leave out workers and scheduler"
        )
    regularizers = [*(settings.regularizers or ()), *graphs_of(settings)]
    check_distributable(cast(Resolved, replace(settings, regularizers=regularizers)))
