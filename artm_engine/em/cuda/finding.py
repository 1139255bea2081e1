"""The GPU, or the one line that says why there is none."""

from __future__ import annotations

from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    from artm_engine.em.cuda.card import Card

INSTALL = "install the extra with: pip install '.[cuda]' (Linux and Windows)"


def find_card(most_resident: int | None = None) -> Card:
    # numba has an older GPU target of its own under the same name.
    if not find_spec("numba_cuda"):
        raise SettingsError(f"device=cuda needs numba-cuda; {INSTALL}")
    try:
        from numba import cuda
    except ImportError as error:
        raise SettingsError(f"device=cuda cannot load numba-cuda ({_first_line(error)}); {INSTALL}") from None
    from artm_engine.em.cuda.card import Card

    if not Card.simulated:
        _check_driver(cuda)
    return Card(most_resident)


def _check_driver(cuda: ModuleType) -> None:
    try:
        compiler = cuda.runtime.get_version()[0] if cuda.is_available() else None
    except RuntimeError:
        # One of the compiler's libraries is not installed.
        compiler = None
    if error := cuda.cuda_error():
        raise SettingsError(
            f"device=cuda needs an NVIDIA GPU and its driver ({_first_line(error)}); use device=cpu"
        )
    if not compiler:
        raise SettingsError(f"device=cuda cannot find NVIDIA's compiler, NVVM and NVRTC; {INSTALL}")
    # Kernels reach the driver as machine code, which any minor version loads.
    if (driver := cuda.driver.get_version()[0]) < compiler:
        raise SettingsError(
            f"device=cuda needs a driver for CUDA {compiler} or later, and this one is for CUDA {driver}; "
            "update it, or use device=cpu"
        )


def _first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".:")
