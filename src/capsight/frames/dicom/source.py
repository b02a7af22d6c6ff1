"""One DICOM file, or a folder of them, as a study."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from capsight.errors import InputError
from capsight.frames.dicom.header import read_header
from capsight.frames.dicom.instances import Instance, Movie
from capsight.frames.dicom.series import instances_in, open_instance
from capsight.frames.inventory import FileSource, Inventory
from capsight.frames.limits import check_frame_count
from capsight.frames.source import Frame, Gap
from capsight.frames.view import Image


def open_dicom_file(inventory: Inventory) -> "DicomSource":
    path = inventory.path
    instance = open_instance(path.parent, path.name, read_header(path))
    if not instance.count:
        raise InputError(f"{path}: it breaks off before its first frame. Export or copy it again.")
    return DicomSource(inventory, [instance])


def open_dicom_folder(inventory: Inventory) -> "DicomSource | None":
    """None if no file holds frames."""
    instances = instances_in(inventory)
    return DicomSource(inventory, instances) if instances else None


class DicomSource(FileSource):
    kind = "dicom"

    def __init__(self, inventory: Inventory, instances: list[Instance]) -> None:
        self._folder, self._instances = inventory.folder, instances
        *self._firsts, count = 0, *accumulate(instance.count for instance in instances)
        check_frame_count(inventory.path, count)
        self._offsets_s = _offsets_s(instances)
        super().__init__(inventory, [instance.name for instance in instances], count)

    def locate(self, index: int) -> tuple[Path, int]:
        """The file that holds a frame, and its frame number there, from 1 as DICOM counts."""
        instance, frame = self._find(index)
        return self._folder / instance.name, frame + 1

    def expect(self, checks: NDArray[np.uint32]) -> None:
        ends = [*self._firsts[1:], len(checks)]
        for instance, first, end in zip(self._instances, self._firsts, ends, strict=True):
            if isinstance(instance, Movie):
                instance.expect(checks[first:end])

    def count_frames(self) -> tuple[int, bool]:
        if isinstance(last := self._instances[-1], Movie):
            last.count_frames()
        return self._firsts[-1] + last.count, not last.whole

    def read(self, start: int = 0) -> Iterator[Frame]:
        for file in range(bisect_right(self._firsts, start) - 1, len(self._instances)):
            frames = self._instances[file].read(max(start - self._firsts[file], 0))
            yield from map(partial(self._placed, file), frames)
        self._ended()

    @contextmanager
    def parts(self, start: int = 0) -> Iterator[Iterator[Iterator[Frame]]]:
        if len(self._instances) == 1 and isinstance(movie := self._instances[0], Movie):
            with movie.parts(start) as parts:
                yield (map(partial(self._placed, 0), frames) for frames in parts)
            self._ended()
        else:
            yield iter([self.read(start)])

    def _placed(self, file: int, frame: Frame) -> Frame:
        index, time_s = self._firsts[file] + frame.index, self._time_s(file, frame.index)
        load = partial(self._load, frame.load)
        return Frame(index, self._instances[file].name, time_s, load, frame.check)

    def _ended(self) -> None:
        last = self._instances[-1]
        cause = f"{last.name}: the file is truncated or damaged after {last.count:,} frames."
        self.gaps = [] if last.whole else [Gap(self._firsts[-1] + last.count, None, cause)]

    def fetch(self, index: int) -> Image:
        instance, frame = self._find(index)
        return self._cropped(instance.fetch(frame))

    def _load(self, load: Callable[[], Image]) -> Image:
        return self._cropped(load())

    def _find(self, index: int) -> tuple[Instance, int]:
        if index < 0:
            raise IndexError(index)
        file = bisect_right(self._firsts, index) - 1
        return self._instances[file], index - self._firsts[file]

    def _time_s(self, file: int, frame: int) -> float | None:
        header, offset = self._instances[file].header, self._offsets_s[file]
        if header is None or offset is None:
            return None
        single = len(self._instances) > 1 and header.declared_count == 1 and frame == 0
        time = 0.0 if single else header.time_of(frame)
        return None if time is None else offset + time

    def close(self) -> None:
        for instance in self._instances:
            instance.close()


def _offsets_s(instances: list[Instance]) -> list[float | None]:
    """When each file begins. Among several files, only their acquisition times can tell."""
    if len({instance.name for instance in instances}) == 1:
        return [0.0] * len(instances)
    moments = [instance.header.acquired for instance in instances if instance.header]
    known = [moment for moment in moments if moment]
    rising = all(before <= after for before, after in pairwise(known))
    if not known or len(known) < len(moments) or not rising or known[0] == known[-1]:
        return [None] * len(instances)
    seconds = iter((moment - known[0]).total_seconds() for moment in known)
    return [next(seconds) if instance.header else None for instance in instances]
