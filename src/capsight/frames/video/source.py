"""A video as a study."""

import io
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

import av
import numpy as np
from numpy.typing import NDArray

from capsight.frames import limits
from capsight.frames.inventory import FileSource, Inventory
from capsight.frames.outages import InputFile
from capsight.frames.source import DamagedFrame, Frame, Gap
from capsight.frames.video.checks import Checks
from capsight.frames.video.conversion import as_rgb
from capsight.frames.video.cursor import Cursor, Picture
from capsight.frames.video.keys import KeyIndex
from capsight.frames.video.packets import Opener, PacketReader
from capsight.frames.video.parts import Splitter
from capsight.frames.video.player import Player
from capsight.frames.video.seeking import Seeker
from capsight.frames.view import Image


class VideoSource(FileSource):
    kind = "video"

    def __init__(self, inventory: Inventory, opener: Opener | None = None) -> None:
        """`opener` gives the video's bytes where they are only a part of the file."""
        path = inventory.path
        size = inventory.files[path.name].size or 0
        self._opener: Opener = opener or (lambda: io.BufferedReader(InputFile(path, size)))
        with closing(PacketReader(path, self._opener)) as reader:
            super().__init__(inventory, [path.name], reader.estimated_count)
            self.playback_rate = reader.playback_rate
            pixels = reader.stream.codec_context.width * reader.stream.codec_context.height
        if (self.estimated_count or 0) > limits.MAX_FRAMES:  # Counting refuses it if that is true.
            self.estimated_count = self.count_frames()[0]
        self._keys, self._checks = KeyIndex(path, self._opener), Checks()
        self._player = Player(path, self._opener, self._keys, self._checks, pixels)
        self._converting = threading.Lock()
        self.count_read = 0  # by the last read that reached the end

    def expect(self, checks: NDArray[np.uint32]) -> None:
        self._checks.expect(checks)

    def read(self, start: int = 0) -> Iterator[Frame]:
        with self.parts(start) as parts:
            yield from next(parts)

    @contextmanager
    def parts(self, start: int = 0) -> Iterator[Iterator[Iterator[Frame]]]:
        video = self.path, self._opener, self._keys, self._checks
        with Splitter(Seeker(*video), self._keys, partial(Cursor, *video, None)) as splitter:
            yield (map(self._frame, part) for part in splitter.parts(start, self._ended))

    def _frame(self, picture: Picture) -> Frame:
        load = partial(self._as_image, picture.frame)
        return Frame(picture.number, self.path.name, None, load, picture.check)

    def _ended(self, cursor: Cursor, count: int) -> None:
        cause = f"the video is truncated or damaged, and ends after {count:,} frames."
        self.count_read = count
        self.gaps = [Gap(count, None, f"{self.path.name}: {cause}")] if cursor.ended_early else []

    def count_frames(self) -> tuple[int, bool]:
        with closing(PacketReader(self.path, self._opener)) as reader:
            count = sum(not (packet and packet.is_discard) for _, packet in reader.from_start())
            return count, reader.ended_early

    def fetch(self, index: int) -> Image:
        if index < 0:
            raise IndexError(index)
        picture = self._player.picture(index)
        with self._converting:  # Two threads may have been handed the same picture.
            return self._as_image(picture)

    def _as_image(self, picture: av.VideoFrame | None) -> Image:
        if picture is None:
            raise DamagedFrame(f"{self.path.name}: the video is damaged here.")
        limits.check_frame_size(self.path, picture.width, picture.height)
        return self._cropped(as_rgb(picture))

    def close(self) -> None:
        self._player.close()
        self._keys.close()
