"""Work on every core, with the results in order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Job = TypeVar("Job")
Result = TypeVar("Result")

MOST_WORKERS = 16  # more would mostly wait for the GIL, and each costs memory
_END = object()


def default_workers() -> int:
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return min(len(allowed) or os.cpu_count() or 1, MOST_WORKERS)


def in_order(
    work: Callable[[Job], Result], jobs: Iterable[Job], workers: int | None = None
) -> Generator[Result, None, None]:
    """Like `map`, on threads, and never more than a few jobs ahead of the caller."""
    workers = workers or default_workers()
    return parts_in_order(work, [jobs], workers, 2 * workers)


def parts_in_order(
    work: Callable[[Job], Result], parts: Iterable[Iterable[Job]], workers: int, ahead: int
) -> Generator[Result, None, None]:
    """The results of each part's jobs, with at most `ahead` of them waiting in any part.

    Drawing a job may be slow, as decoding is, and one worker at a time draws from a part. Each
    takes the earliest part that is free, and asks for a new part only if none is.
    """
    schedule = _Schedule(work, parts, 2 * workers - 1, ahead)
    threads = [threading.Thread(target=schedule.serve, daemon=True) for _ in range(workers)]
    with threadpool_limits(1, user_api="blas"), ExitStack() as stack:
        for thread in threads:
            thread.start()
            stack.callback(thread.join)
            stack.callback(schedule.stop)
        for part in schedule.results(schedule.parts):
            yield from schedule.results(part)


@dataclass
class _Supply:
    items: Iterator[Any]
    room: int
    slots: deque[Future[Any]] = field(default_factory=deque)  # one for each item that was drawn
    busy: bool = False  # a worker is drawing from it


class _Schedule:
    def __init__(
        self, work: Callable[[Any], Any], parts: Iterable[Iterable[Any]], room: int, ahead: int
    ) -> None:
        self.parts = _Supply((_Supply(iter(part), ahead) for part in parts), room)
        self._work, self._stopped = work, False
        self._open: list[_Supply] = [self.parts]  # in the order of preference
        self._changed = threading.Condition()

    def serve(self) -> None:
        while turn := self._take_turn():
            supply, slot = turn
            try:
                item: Any = next(supply.items, _END)
                with self._changed:
                    supply.busy = False
                    if item is _END:
                        self._open.remove(supply)
                    elif supply is self.parts:
                        self._open.insert(-1, item)
                    self._changed.notify_all()
                slot.set_result(item if item is _END or supply is self.parts else self._work(item))
            except BaseException as error:  # It is raised in its place among the results.
                slot.set_exception(error)
            item = None  # or an idle worker would keep its frames

    def _take_turn(self) -> tuple[_Supply, Future[Any]] | None:
        with self._changed:
            while not self._stopped:
                for supply in self._open:
                    if not supply.busy and len(supply.slots) < supply.room:
                        supply.busy = True
                        supply.slots.append(Future())
                        self._changed.notify_all()
                        return supply, supply.slots[-1]
                self._changed.wait()
        return None

    def results(self, supply: _Supply) -> Iterator[Any]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: supply.slots)
            if (result := supply.slots[0].result()) is _END:
                return
            yield result
            with self._changed:
                supply.slots.popleft()
                self._changed.notify_all()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()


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
