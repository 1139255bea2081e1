"""Importing the code that the user names. Their regularizers register themselves on import."""

import hashlib
import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from artm_engine.errors import SettingsError
from artm_flows.errors import one_line


def import_plugins(names: Iterable[str]) -> list[ModuleType]:
    """Import modules by name and .py files by path, each once in a process."""
    modules = []
    for name in names:
        try:
            modules.append(
                _import_file(Path(name).resolve()) if name.endswith(".py") else import_module(name)
            )
        except Exception as error:
            cause = f"{type(error).__name__}: {one_line(error)}"
            raise SettingsError(f"cannot import the plug-in {name}: {cause}") from error
    return modules


def plugin_code(names: Iterable[str]) -> bytes:
    """The plug-ins' files end to end, for the key of work that depends on them."""
    return b"".join(Path(module.__file__).read_bytes() for module in import_plugins(names) if module.__file__)


def _import_file(path: Path) -> ModuleType:
    # Not the file's own name, which may be that of an installed module.
    name = f"artm_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, path)
        if spec is None or spec.loader is None:
            raise ImportError("it is not a Python file")
        sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
