"""What the settings alone show to be impossible on a cluster, so that no reading is spent on it."""

from dataclasses import replace
from typing import cast

from artm_engine.errors import SettingsError
from artm_engine.models.loops import check_distributable
from artm_engine.models.resolved import Resolved
from artm_engine.models.settings import ModelSettings

TIES, IN_ORDER = "ties each document to others", "needs the words in order"
OBSTACLES = {
    **dict.fromkeys(("authors", "links", "links_file", "link_vertices", "coordinates"), TIES),
    **dict.fromkeys(("bigram_model", "sentence_model", "message_author"), IN_ORDER),
}


def check_settings(settings: ModelSettings) -> None:
    if name := next((name for name in OBSTACLES if getattr(settings, name)), None):
        raise SettingsError(
            f"this model cannot be distributed: {name} {OBSTACLES[name]}; leave out workers and scheduler"
        )
    check_distributable(cast(Resolved, replace(settings, regularizers=settings.regularizers or [])))
