"""A first try of an unknown file, in a process that is ended if it takes too much."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

import psutil

from capsight.errors import InputError

Result = TypeVar("Result")

MOST_BYTES = 1_500_000_000  # beside the copies of the file
MOST_SECONDS = 60  # of processor time
PAUSE_S = 0.005


def watched(copied_bytes: int, work: Callable[..., Result], *arguments: Any) -> Result:
    """`work(*arguments)`, whose errors are raised here."""
    # -P keeps modules in the current folder from being imported.
    call, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with (
        subprocess.Popen(call, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child,
        ThreadPoolExecutor(1) as reader,
    ):
        assert child.stdin and child.stdout
        # On Windows the child is only a launcher, so the worker says who it is.
        worker = psutil.Process(pickle.load(child.stdout))
        try:
            pickle.dump((work, arguments), child.stdin)
            child.stdin.close()
            answer = reader.submit(pickle.load, child.stdout)
            while not wait([answer], PAUSE_S).done:
                with suppress(psutil.NoSuchProcess):
                    _check(worker, MOST_BYTES + copied_bytes)
        finally:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
    if answer.exception():
        raise InputError("the network crashed its trial. Export it again.")
    if isinstance(result := answer.result(), Exception):
        raise result
    return result


def _check(worker: psutil.Process, most_bytes: int) -> None:
    if worker.memory_info().rss > most_bytes:
        raise InputError(f"the network needs more than {most_bytes / 1e9:.1f} GB of memory.")
    if sum(worker.cpu_times()[:2]) > MOST_SECONDS:
        raise InputError(f"the network needs more than {MOST_SECONDS} seconds for its trial.")


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    pickle.dump(os.getpid(), answers)
    answers.flush()
    work, arguments = pickle.load(sys.stdin.buffer)
    try:
        result = work(*arguments)
    except Exception as error:
        result = error
    pickle.dump(result, answers)
    answers.flush()


if __name__ == "__main__":
    _serve()
