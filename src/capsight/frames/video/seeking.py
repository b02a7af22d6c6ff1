"""Getting to a frame: by a jump that can be verified, from an earlier one, or by reading on."""

import os
from collections.abc import Iterator
from pathlib import Path

from capsight.frames.video.checks import Checks
from capsight.frames.video.cursor import Cursor, Picture
from capsight.frames.video.keys import KeyIndex
from capsight.frames.video.packets import Key, Opener

EARLIER = (0, 1, 2, 4, 16)  # by how many key frames a jump is moved back, each time that it fails
THREADS = min(os.cpu_count() or 1, 4)


class Seeker:
    """Two cursors, so that a jump that fails does not cost the place that reading has reached."""

    def __init__(self, path: Path, opener: Opener, keys: KeyIndex, checks: Checks) -> None:
        self._keys, self._checks = keys, checks
        self._quick = Cursor(path, opener, keys, checks, THREADS)
        self.exact = Cursor(path, opener, keys, checks, None)

    def toward(self, index: int) -> Iterator[Picture]:
        """Every picture from this one on, in order. Earlier ones may come before or between."""
        while True:
            wanted = index
            for cursor in self._cursors(wanted):
                for picture in cursor.pictures(wanted):
                    index = max(index, picture.number + 1)
                    yield picture
                if cursor.ended_early is not None:
                    return
                if index > wanted:
                    break

    def _cursors(self, index: int) -> Iterator[Cursor]:
        """Each ready to go, the nearest first. The last cannot fail."""
        quick, exact = self._quick, self.exact
        reached = exact.next if exact.next is not None and exact.next <= index else -1
        if self._checks[index]:
            for key in self._keys_before(index, reached):
                if quick.next is not None and _number(key) <= quick.next <= index:
                    yield quick
                if quick.move_to(key):
                    yield quick
        elif reached < index and (landmark := self._checks.landmark_before(index)):
            for key in self._keys_before(landmark - 1, max(reached, 0)):
                if exact.move_to(key):
                    yield exact
        if exact.next is not None and exact.next <= index:
            yield exact
        exact.move_to(None)
        yield exact

    def _keys_before(self, index: int, reached: int) -> list[Key | None]:
        """Those that save something over reading on. None is the start of the file."""
        keys = dict.fromkeys(self._keys.key_for(index, earlier) for earlier in EARLIER)
        return [key for key in keys if _number(key) > reached]

    def close(self) -> None:
        self._quick.close()
        self.exact.close()


def _number(key: Key | None) -> int:
    return key.number if key else 0
