"""The frames of one DICOM file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from capsight.frames.dicom import fragments
from capsight.frames.dicom.header import NATIVE, Header
from capsight.frames.dicom.pixels import decode_frame
from capsight.frames.inventory import Inventory
from capsight.frames.limits import check_frame_count
from capsight.frames.outages import InputFile, opened
from capsight.frames.source import DamagedFrame, Frame, Outage
from capsight.frames.view import Image

MOST_GROWTH, MOST_OVERHEAD = 4, 1 << 20  # of a compressed frame, over its plain bytes


class Stills:
    """Frames that are stored one by one."""

    __slots__ = ("_bounds", "_folder", "count", "header", "name", "whole")  # A folder has 100,000.

    def __init__(self, folder: Path, name: str, header: Header) -> None:
        self._folder, self.name, self.header = folder, name, header
        self._bounds: range | list[int]
        if header.syntax in NATIVE:
            start, step = header.data_start, header.pixels.frame_bytes
            present = min(header.data_length, header.file_size - start)
            self._bounds = range(start, start + present + 1, step)
            self.whole = present // step >= max(header.declared_count, header.data_length // step)
        else:
            self._bounds, self.whole = fragments.frame_bounds(folder / name, header)
        self.count = len(self._bounds) - 1
        check_frame_count(folder / name, self.count)

    def read(self, start: int) -> Iterator[Frame]:
        return _one_by_one(self, start)

    def fetch(self, frame: int) -> Image:
        if frame >= self.count:
            raise IndexError(frame)
        start, end = self._bounds[frame], self._bounds[frame + 1]
        try:
            if end - start > MOST_GROWTH * self.header.pixels.frame_bytes + MOST_OVERHEAD:
                raise ValueError("it is too long to be one frame")
            with opened(self._folder / self.name, self.header.file_size) as file:
                file.seek(start)
                content = file.read(end - start)
            if self.header.syntax not in NATIVE:
                content = fragments.joined(content)
            return decode_frame(self.header, content)
        except Outage:
            raise
        except Exception as error:  # The decoders raise many types on damaged frames.
            raise DamagedFrame(f"{self.name}: a frame's data is damaged.") from error

    def close(self) -> None:
        """No file stays open."""


class Movie:
    """Frames in an MPEG-2, H.264 or HEVC stream."""

    def __init__(self, folder: Path, name: str, header: Header) -> None:
        from capsight.frames.video.source import VideoSource

        self.name, self._path, self._size = name, folder / name, header.file_size
        self._fragments = fragments.video_fragments(self._path, header)
        self._video = VideoSource(Inventory(self._path), self._open)
        self.header = header.without_playback_time(self._video.playback_rate)
        self.expect = self._video.expect
        self.count, self.whole = header.declared_count, self._fragments.whole

    def count_frames(self) -> None:
        """Replace the header's count with the true one, at the cost of reading the file."""
        self.count, ended_early = self._video.count_frames()
        self.whole &= not ended_early

    def _open(self) -> BinaryIO:
        file = InputFile(self._path, self._size)
        return io.BufferedReader(fragments.FragmentFile(file, self._fragments))

    def read(self, start: int) -> Iterator[Frame]:
        with self.parts(start) as parts:
            yield from next(parts)

    @contextmanager
    def parts(self, start: int) -> Iterator[Iterator[Iterator[Frame]]]:
        with self._video.parts(start) as parts:
            yield parts
        self.count = self._video.count_read
        self.whole &= not self._video.gaps

    def fetch(self, frame: int) -> Image:
        return self._video.fetch(frame)

    def close(self) -> None:
        self._video.close()


class Broken:
    """Stands, as one damaged frame, for what a file in the middle of a folder has lost."""

    header, count, whole = None, 1, True

    def __init__(self, name: str) -> None:
        self.name = name

    def read(self, start: int) -> Iterator[Frame]:
        return _one_by_one(self, start)

    def fetch(self, frame: int) -> Image:
        if frame:
            raise IndexError(frame)
        raise DamagedFrame(f"{self.name}: the file is truncated or damaged.")

    def close(self) -> None:
        """No file stays open."""


Instance = Stills | Movie | Broken


def _one_by_one(instance: Instance, start: int) -> Iterator[Frame]:
    for frame in range(start, instance.count):
        yield Frame(frame, instance.name, None, partial(instance.fetch, frame))
