"""Work on every core, with the results in order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

Job = TypeVar("Job")
Result = TypeVar("Result")

MOST_WORKERS = 16  # one decoder cannot feed more, and each costs memory


def default_workers() -> int:
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return min(len(allowed) or os.cpu_count() or 1, MOST_WORKERS)


def in_order(
    work: Callable[[Job], Result], jobs: Iterable[Job], workers: int | None = None
) -> Generator[Result, None, None]:
    """Like `map`, on threads, and never more than a few jobs ahead of the caller.

    The workers take turns to draw from `jobs`, so decoding a video is shared among them too.
    """
    workers = workers or default_workers()
    numbered, drawing = enumerate(jobs), threading.Lock()

    def take_turn() -> dict[int, Result]:
        with drawing:
            drawn = next(numbered, None)
        return {drawn[0]: work(drawn[1])} if drawn else {}

    done: dict[int, Result] = {}
    due = 0
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(workers) as pool:
        turns = deque(pool.submit(take_turn) for _ in range(2 * workers))
        try:
            while turns:
                if result := turns.popleft().result():
                    done |= result
                    turns.append(pool.submit(take_turn))
                while due in done:
                    yield done.pop(due)
                    due += 1
        finally:
            pool.shutdown(cancel_futures=True)


def batches(jobs: Iterable[Job], most: int, share: Callable[[Job], float]) -> Iterator[list[Job]]:
    """Lists of at most `most` jobs, cut short where the jobs' shares of a batch add up to 1."""
    batch: list[Job] = []
    filled = 0.0
    for job in jobs:
        batch.append(job)
        filled += share(job)
        if len(batch) == most or filled >= 1:
            yield batch
            batch, filled = [], 0.0
    if batch:
        yield batch
