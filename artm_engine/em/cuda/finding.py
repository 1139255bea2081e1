"""The GPU, or the one line that says why there is none."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from artm_engine.errors import SettingsError

if TYPE_CHECKING:
    from artm_engine.em.cuda.card import Card

INSTALL = "install the extra with: pip install 'artm-platform[cuda]' (Linux and Windows)"


def find_card(most_resident: int | None = None) -> Card:
    # numba has an older GPU target of its own under the same name.
    if not find_spec("numba_cuda"):
        raise SettingsError(f"device=cuda needs numba-cuda; {INSTALL}")
    try:
        from numba import cuda
    except ImportError as error:
        raise SettingsError(f"device=cuda cannot load numba-cuda ({_first_line(error)}); {INSTALL}") from None
    if not cuda.is_available():
        if error_text := cuda.cuda_error():
            raise SettingsError(
                f"device=cuda needs an NVIDIA GPU and its driver ({_first_line(error_text)}); use device=cpu"
            )
        raise SettingsError(f"device=cuda cannot find NVIDIA's compiler, NVVM; {INSTALL}")
    from artm_engine.em.cuda.card import Card

    return Card(most_resident)


def _first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".:")
