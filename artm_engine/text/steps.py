"""The lengths of calendar intervals, as a setting names them. Light to import."""

import re
from typing import Annotated

from pydantic import AfterValidator

# NumPy's unit, and how many of it.
UNITS = {
    "minute": ("m", 1),
    "hour": ("h", 1),
    "day": ("D", 1),
    "week": ("D", 7),
    "month": ("M", 1),
    "quarter": ("M", 3),
    "year": ("Y", 1),
    "decade": ("Y", 10),
}


def read_step(name: str) -> tuple[int, str]:
    """A count and a key of `UNITS`, from 'week', 'weekly' or '5 years'."""
    found = re.fullmatch(
        r"([1-9][0-9]{0,3})? *([a-z]+?)(?:s|ly)?", name.strip().lower().replace("daily", "day")
    )
    if not found or found[2] not in UNITS:
        raise ValueError(
            f"{name!r:.40} is not a step; give one of {', '.join(UNITS)}, or several, as in '5 years'"
        )
    return int(found[1] or 1), found[2]


def _checked(name: str) -> str:
    read_step(name)
    return name


StepName = Annotated[str, AfterValidator(_checked)]
