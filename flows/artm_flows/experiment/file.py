"""Reading an experiment file, whose paths are relative to it."""

import os
from pathlib import Path
from typing import Any

import yaml

from artm_engine.errors import InputError, SettingsError
from artm_flows.errors import one_line


def anchor(values: dict[str, Any], folder: Path, paths: set[str]) -> dict[str, Any]:
    """Make the paths among the values absolute, taking them as relative to `folder`."""

    def absolute(path: str | os.PathLike[str]) -> Path:
        return (folder / Path(path).expanduser()).resolve()

    anchored = dict(values)
    for name, value in values.items():
        if name == "plugins" and isinstance(value, list | tuple):
            anchored[name] = [str(absolute(each)) if str(each).endswith(".py") else each for each in value]
        elif name == "scores" and isinstance(value, list | tuple):
            anchored[name] = [
                each | {"reference": absolute(each["reference"])}
                if isinstance(each, dict) and isinstance(each.get("reference"), str)
                else each
                for each in value
            ]
        elif name == "from_model" and value and isinstance(value, str | os.PathLike):
            # It may also be a run's id or a name in the registry.
            anchored[name] = str(absolute(value) if absolute(value).exists() else value)
        elif name in paths and isinstance(value, str | os.PathLike):
            anchored[name] = absolute(value)
    return anchored


def read_file(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            values = yaml.safe_load(file)
    except OSError as error:
        raise InputError(f"cannot read the experiment file {one_line(error)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise SettingsError(f"{path} is not valid YAML: {one_line(error)}") from None
    if not isinstance(values, dict):
        raise SettingsError(f"{path} is not an experiment file: it needs lines such as 'input: texts.csv'")
    return {str(name): value for name, value in values.items()}
