"""A video in parts that several threads decode at once, each from a key frame of its own.

A part begins with a few pictures that the part before it decodes too. That one, when it gets
there, must have given the key frame the same number, and must get the same pictures.
"""

import math
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from capsight.errors import InputError
from capsight.frames.source import Diverged
from capsight.frames.video.conversion import as_rgb
from capsight.frames.video.cursor import Cursor, Picture, Place
from capsight.frames.video.keys import KeyIndex
from capsight.frames.video.seeking import Seeker

SHORTEST = 200  # frames, so that the overlap costs little
OVERLAP = 6  # whole pictures in a row
LEADING = 16  # the most frames before those that need the group before, in an open group
TRIES = 8  # key frames in a row that are no use, after which the rest is one part


class Handover(NamedTuple):
    """What the next part saw as it began."""

    key: Place
    digests: dict[int, int]  # by frame


class Part:
    def __init__(
        self, cursor: Cursor, pictures: Iterator[Picture], first: int, done: Callable[[], object]
    ) -> None:
        self._cursor, self._pictures, self._done = cursor, pictures, done
        self._handover: Handover | None = None
        self._lock = threading.Lock()
        self.next: float = first  # infinite once the video has ended

    def ends_at(self, handover: Handover) -> bool:
        """False if it is past that place already."""
        with self._lock:
            if self.next <= min(handover.digests):
                self._handover = handover
            return self._handover is handover

    def pictures(self, ended: Callable[[Cursor, int], None], count: int = 0) -> Iterator[Picture]:
        """`ended` is told the number of frames, by the part that reaches the video's end."""
        for picture in self._pictures:
            count = max(count, picture.number + 1)
            with self._lock:
                new, self.next = picture.number >= self.next, max(self.next, count)
            if new:
                yield picture
                if self._hands_over(picture):
                    self._done()
                    return
        with self._lock:
            self.next = math.inf
        if self._handover:
            raise Diverged
        ended(self._cursor, count)

    def _hands_over(self, picture: Picture) -> bool:
        if not self._handover or picture.number not in self._handover.digests:
            return False
        key, digests = self._handover
        if _digest(picture) != digests[picture.number] or key not in self._cursor.keys_passed:
            raise Diverged
        return picture.number == max(digests)


class Splitter(ExitStack):
    """Each part that is asked for cuts short the one before it, which else runs to the end."""

    def __init__(self, seeker: Seeker, keys: KeyIndex, new_cursor: Callable[[], Cursor]) -> None:
        super().__init__()
        self._seeker, self._keys, self._new_cursor = seeker, keys, new_cursor
        self._spare: list[Cursor] = []
        self.callback(seeker.close)

    def parts(
        self, start: int, ended: Callable[[Cursor, int], None]
    ) -> Iterator[Iterator[Picture]]:
        part = Part(self._seeker.exact, self._seeker.toward(start), start, lambda: None)
        yield part.pictures(ended)
        with suppress(InputError):  # The last part meets the same fault, in its proper place.
            while following := self._after(part):
                part = following
                yield part.pictures(ended, int(part.next))

    def _after(self, part: Part) -> Part | None:
        cursor, tried = None, 0
        for _ in range(TRIES):
            wanted = max(part.next + SHORTEST, tried + 1)
            if wanted == math.inf or not (key := self._keys.key_from(int(wanted))):
                break
            cursor, tried = cursor or self._cursor(), key.number
            if cursor.move_to(key, afresh=True):
                pictures = cursor.unverified()
                if (head := _head(pictures)) and part.ends_at(Handover(cursor.first_key, head)):
                    return Part(
                        cursor, pictures, max(head) + 1, partial(self._spare.append, cursor)
                    )
        return None

    def _cursor(self) -> Cursor:
        if self._spare:
            return self._spare.pop()
        cursor = self.enter_context(closing(self._new_cursor()))
        # Only the first frame may name the encoder, whose known faults a decoder then allows for.
        cursor.move_to(None)
        next(cursor.unverified(), None)
        return cursor


def _head(pictures: Iterator[Picture]) -> dict[int, int]:
    """The first run of whole pictures, or nothing."""
    digests: dict[int, int] = {}
    for picture in islice(pictures, LEADING + OVERLAP):
        digests = digests | {picture.number: _digest(picture)} if picture.frame else {}
        if len(digests) == OVERLAP:
            return digests
    return {}


def _digest(picture: Picture) -> int:
    """Of the colors too, which a check value leaves out."""
    return zlib.crc32(as_rgb(picture.frame).data) if picture.frame else -1
