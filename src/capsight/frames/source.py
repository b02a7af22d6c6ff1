"""What every input offers: numbered frames, in order or one at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from capsight.errors import InputError
from capsight.frames.view import Image


class DamagedFrame(InputError):
    """A frame that has a number, but no picture that can be trusted."""


@dataclass(frozen=True)
class Frame:
    index: int
    name: str  # its file, relative to the input
    time_s: float | None  # capsule time, never playback time
    load: Callable[[], Image]  # from any thread, while the source is open; may raise DamagedFrame


@dataclass(frozen=True)
class Gap:
    """Frames that could not be read."""

    first_frame: int
    last_frame: int | None  # inclusive; None if the input breaks off here
    cause: str


class Source(ABC):
    """An open input."""

    kind: ClassVar[str]

    def __init__(self, path: Path, estimated_count: int | None) -> None:
        self.path = path
        self.estimated_count = estimated_count  # for progress only: headers are often wrong
        # What `read` has no Frame for, final once it ends. A damaged frame does have a Frame.
        self.gaps: list[Gap] = []

    @abstractmethod
    def fingerprint(self) -> str:
        """A digest of the content, which moving or copying the input leaves as it is."""

    @abstractmethod
    def read(self, start: int = 0) -> Iterator[Frame]:
        """The frames from `start` on, numbered without a break."""

    @abstractmethod
    def fetch(self, index: int) -> Image:
        """The picture that `read` gives this number, from any thread.

        Raises DamagedFrame, or IndexError if there is no such frame.
        """

    def close(self) -> None:  # noqa: B027  (not every source keeps a file open)
        """Let go of the files."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
