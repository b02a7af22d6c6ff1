"""What every input offers: numbered frames, in order or one at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from capsight.errors import InputError
from capsight.frames.view import Image

Crop = tuple[int, int, int, int]  # left, top, width and height, in pixels


class DamagedFrame(InputError):
    """A frame that has a number, but no picture that can be trusted."""


class Outage(InputError):
    """The input cannot be reached just now. It says nothing about the frames, so try again."""


class Diverged(Exception):
    """A part does not go on as the one before it ends. Read on from here in one piece."""


@dataclass(frozen=True)
class Frame:
    index: int
    name: str  # its file, relative to the input
    time_s: float | None  # capsule time, never playback time
    load: Callable[[], Image]  # from any thread, while the source is open; may raise DamagedFrame
    check: int = 0  # 32 bits that stand for a video's picture; 0 for any other, or a damaged one


@dataclass(frozen=True)
class Gap:
    """Frames that could not be read."""

    first_frame: int
    last_frame: int | None  # inclusive; None if the input breaks off here
    cause: str


class Source(ABC):
    """An open input. Whatever reads from it may raise Outage, and works again afterward."""

    kind: ClassVar[str]

    def __init__(self, path: Path, estimated_count: int | None) -> None:
        self.path = path
        self.estimated_count = estimated_count  # for progress only: headers are often wrong
        self.crop: Crop | None = None
        # What `read` has no Frame for, final once it ends. A damaged frame does have a Frame.
        self.gaps: list[Gap] = []

    @abstractmethod
    def fingerprint(self) -> str:
        """A digest of the content, which moving or copying the input leaves as it is."""

    @abstractmethod
    def read(self, start: int = 0) -> Iterator[Frame]:
        """The frames from `start` on, numbered without a break."""

    def count_frames(self) -> tuple[int, bool]:
        """How many frames there are, without decoding them, and whether the input breaks off."""
        return self.estimated_count or 0, False

    def parts(self, start: int = 0) -> AbstractContextManager[Iterator[Iterator[Frame]]]:
        """The same frames, in runs that threads may read at once.

        A run's frames count only if all the runs before it have ended without raising Diverged.
        """
        return nullcontext(iter([self.read(start)]))

    @abstractmethod
    def fetch(self, index: int) -> Image:
        """The picture that `read` gives this number, from any thread.

        Raises DamagedFrame, or IndexError if there is no such frame.
        """

    def expect(self, checks: NDArray[np.uint32]) -> None:  # noqa: B027  (only a video needs them)
        """Take the check values of an earlier read, from frame 0 on, with 0 for an unknown one.

        Without them, a video is decoded from its start as far as the frame that is asked for.
        """

    def changed(self) -> bool:
        """Whether frames or recordings were added, removed or rewritten since it was opened."""
        return False

    def _cropped(self, image: Image) -> Image:
        if self.crop is None:
            return image
        left, top, width, height = self.crop
        part = image[top : top + height, left : left + width]
        if min(left, top) < 0 or min(width, height) < 1 or part.shape[:2] != (height, width):
            raise InputError(
                f"{self.path}: the crop {left},{top},{width},{height} does not fit a frame of "
                f"{image.shape[1]} x {image.shape[0]} pixels. Give a LEFT,TOP,WIDTH,HEIGHT that "
                "lies inside it."
            )
        return part.copy()

    def close(self) -> None:  # noqa: B027  (not every source keeps a file open)
        """Let go of the files."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
