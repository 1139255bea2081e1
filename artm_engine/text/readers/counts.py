"""What the bag-of-words formats share: their counts and the names of their modalities."""

import numpy as np

from artm_engine.text.settings import MAIN_MODALITY

MAX_COUNT = float(np.finfo(np.float32).max)


def parse_count(typed: str) -> float:
    """A count, or a `ValueError` that says what is wrong with it."""
    try:
        count = float(typed)
    except ValueError:
        raise ValueError(f"the count {typed[:40]!r} is not a number") from None
    if not 0 <= count <= MAX_COUNT:
        raise ValueError(f"the count {typed[:40]} is {'negative' if count < 0 else 'not a finite number'}")
    return count


def modality_name(typed: str) -> str:
    """A modality as BigARTM's files write it, without the customary @."""
    name = typed.removeprefix("@")
    return MAIN_MODALITY if name in ("", "default_class") else name
