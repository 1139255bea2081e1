"""Timing one reading of a file. Needs only the standard library."""

import json
import time
from collections.abc import Callable


def report(read: Callable[[], dict[str, float]]) -> None:
    """Print what `read` gives, with its wall and CPU seconds, as JSON."""
    wall, cpu = time.perf_counter(), time.process_time()
    facts = read()
    print(json.dumps(facts | {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}))
