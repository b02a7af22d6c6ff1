"""How long jobs tell their caller where they are."""

from collections.abc import Callable

# Called with the stage's name, the steps done, and the steps in all where that is known.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Show no progress."""
