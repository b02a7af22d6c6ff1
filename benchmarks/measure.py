"""Timing commands and functions."""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

DATA = Path(__file__).parents[2] / "shared" / "data"


class Row(NamedTuple):
    what: str
    value: float
    unit: str
    target: str = ""


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    cpu_seconds: float


def run_command(*arguments: object) -> Run:
    """A whole capsight command, start-up included."""
    call = [sys.executable, "-m", "capsight", *map(str, arguments)]
    peak = cpu = 0.0
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = psutil.Popen(call, stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            raise RuntimeError(f"{call} failed:\n{output.read().decode()}")
    return Run(seconds, peak / 1e6, cpu)


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """The best of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
