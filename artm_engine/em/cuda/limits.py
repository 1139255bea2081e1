"""What the GPU runs. The rest is refused by name."""

from collections.abc import Iterable
from typing import NoReturn

from artm_engine.em.hooks import Regularizer
from artm_engine.errors import SettingsError

# A warp holds a row in its registers.
MOST_TOPICS = 2048


def refuse(what: str) -> NoReturn:
    raise SettingsError(f"{what} does not run on the GPU; leave it out, or use device=cpu")


def runs_on_gpu(family: type) -> bool:
    """A subclass has hooks of its own, so it must say so itself."""
    return bool(vars(family).get("runs_on_gpu"))


def check_regularizers(regularizers: Iterable[Regularizer]) -> None:
    for each in regularizers:
        if not runs_on_gpu(type(each)):
            refuse(f"the regularizer {each.name}")
        if getattr(each, "documents", None) is not None:
            refuse(f"{each.name}'s option documents")


def check_width(n_topics: int, most: int = MOST_TOPICS) -> None:
    if n_topics > most:
        raise SettingsError(f"the GPU takes at most {most:,} topics, not {n_topics:,}; use device=cpu")
