"""Messages and progress, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from capsight.progress import Progress

DONE_IN_PART = 3  # the exit status
LOG_INTERVAL_S = 10


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar in a terminal; an occasional line in a log."""
    if not sys.stderr.isatty():
        yield _log_lines()
        return
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as bar:

        def show(stage: str, done: int, total: int | None) -> None:
            if not bar.tasks or bar.tasks[0].description != stage:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(stage, total=total, completed=done)
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield show


def _log_lines() -> Progress:
    due = 0.0

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LOG_INTERVAL_S
            say(f"{stage}: {done:,}" + (f" of {total:,}" if total else ""))

    return show
