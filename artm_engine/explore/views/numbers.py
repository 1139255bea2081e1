"""Numbers as a page holds them: short, and never NaN."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def short(values: ArrayLike, digits: int = 4) -> Any:
    """Nested lists rounded to significant digits, with None for what is not finite."""
    exact = np.asarray(values, np.float64)
    with np.errstate(all="ignore"):
        power = np.nan_to_num(digits - 1 - np.floor(np.log10(np.abs(exact))), posinf=0, neginf=0)
        # Powers of ten are exact up to 10²², and dividing by an exact one prints no stray digits.
        scale = 10.0 ** power.clip(0, 22)
        rounded = np.round(exact * scale) / scale
    finite = np.isfinite(rounded)
    return (rounded if finite.all() else np.where(finite, rounded.astype(object), np.array(None))).tolist()
