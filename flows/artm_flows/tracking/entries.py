"""Scores and settings in the form that MLflow takes."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from mlflow.entities import Metric, Param

LONGEST_KEY, LONGEST_VALUE = 250, 6000

Points = dict[tuple[str, int], float]
"""Values by score and pass."""


def points(rows: Iterable[dict[str, float]]) -> Points:
    return {(name, int(row["pass"])): value for row in rows for name, value in row.items() if name != "pass"}


def metrics(values: Points, moment: float) -> list[Metric]:
    """`moment` is in seconds since the epoch."""
    return [Metric(_key(name), value, int(moment * 1000), step) for (name, step), value in values.items()]


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else as_json(value)


def params(values: Mapping[str, Any], written: Callable[[Any], str]) -> list[Param]:
    return [
        Param(".".join(map(_key, name.split("."))), written(value)[:LONGEST_VALUE])
        for name, value in values.items()
    ]


def _key(name: str) -> str:
    """A name within MLflow's rules. It may hold a modality's, which is the user's text.

    What is not allowed is spelled as its code, so that `@tag` and `#tag` stay apart.
    """
    key = re.sub(r"[^\w/-]|/(?=/|$)|^/", lambda found: f"_{ord(found[0]):02x}_", name)
    return key[:LONGEST_KEY]
