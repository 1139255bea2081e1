"""Running a command under a cap on the resident memory of all its processes together."""

import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import psutil

SAMPLE_SECONDS = 0.02
# Listing every process of the machine costs more than a sample does.
SAMPLES_A_LISTING = 10


@dataclass(frozen=True)
class Watched:
    status: int
    output: str
    wall: float
    cpu: float
    """As last sampled for each process."""
    peak: int
    """Pages that processes share count once for each."""
    killed: bool


def watch(command: Sequence[str], environment: Mapping[str, str], cap: float) -> Watched:
    """Past `cap` bytes, the command and its descendants are killed."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        start = time.perf_counter()
        child = psutil.Popen(list(command), env=dict(environment), stdout=output, stderr=subprocess.STDOUT)
        cpu: dict[psutil.Process, float] = {child: 0.0}
        peak = samples = 0
        try:
            while peak <= cap and child.poll() is None:
                if samples % SAMPLES_A_LISTING == 0:
                    cpu = dict.fromkeys(_descendants(child), 0.0) | cpu
                peak, samples = max(peak, _sample(cpu)), samples + 1
                time.sleep(SAMPLE_SECONDS)
            wall = time.perf_counter() - start
        finally:
            for process in {*cpu, *_descendants(child)}:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        status = cast(int, child.wait())
        output.seek(0)
        return Watched(status, output.read(), wall, sum(cpu.values()), peak, peak > cap)


def _descendants(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return list(process.children(recursive=True))
    return []


def _sample(cpu: dict[psutil.Process, float]) -> int:
    """Their resident bytes. Each one's CPU time is brought up to date."""
    resident = 0
    for process in cpu:
        with suppress(psutil.NoSuchProcess):
            if process.is_running():
                resident += process.memory_info().rss
                cpu[process] = sum(process.cpu_times()[:2])
    return resident
