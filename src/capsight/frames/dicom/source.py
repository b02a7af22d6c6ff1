"""One DICOM file, or a folder of them, as a study."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from capsight.errors import InputError
from capsight.frames.dicom.header import read_header
from capsight.frames.dicom.instances import Instance
from capsight.frames.dicom.series import instances_in, open_instance
from capsight.frames.fingerprint import fingerprint
from capsight.frames.limits import check_frame_count
from capsight.frames.source import Frame, Gap, Source
from capsight.frames.view import Image


def open_dicom_file(path: Path) -> "DicomSource":
    instance = open_instance(path.parent, path.name, read_header(path))
    if not instance.count:
        raise InputError(f"{path}: it breaks off before its first frame. Export or copy it again.")
    return DicomSource(path, path.parent, [instance])


def open_dicom_folder(path: Path, names: list[str]) -> "DicomSource | None":
    """None if no file holds frames."""
    instances = instances_in(path, names)
    return DicomSource(path, path, instances) if instances else None


class DicomSource(Source):
    kind = "dicom"

    def __init__(self, path: Path, folder: Path, instances: list[Instance]) -> None:
        self._folder, self._instances = folder, instances
        *self._firsts, count = 0, *accumulate(instance.count for instance in instances)
        check_frame_count(path, count)
        self._offsets_s = _offsets_s(instances)
        super().__init__(path, count)

    def locate(self, index: int) -> tuple[Path, int]:
        """The file that holds a frame, and its frame number there, from 1 as DICOM counts."""
        instance, frame = self._find(index)
        return self._folder / instance.name, frame + 1

    def fingerprint(self) -> str:
        names = [instance.name for instance in self._instances]
        paths = [self._folder / name for name in names]
        return fingerprint(paths, names if self.path == self._folder else ())

    def read(self, start: int = 0) -> Iterator[Frame]:
        for part in range(bisect_right(self._firsts, start) - 1, len(self._instances)):
            instance, first = self._instances[part], self._firsts[part]
            skipped = max(start - first, 0)
            for frame, load in enumerate(instance.loads(skipped), skipped):
                yield Frame(first + frame, instance.name, self._time_s(part, frame), load)
        last = self._instances[-1]
        cause = f"{last.name}: the file is truncated or damaged after {last.count:,} frames."
        self.gaps = [] if last.whole else [Gap(self._firsts[-1] + last.count, None, cause)]

    def fetch(self, index: int) -> Image:
        instance, frame = self._find(index)
        return instance.fetch(frame)

    def _find(self, index: int) -> tuple[Instance, int]:
        if index < 0:
            raise IndexError(index)
        part = bisect_right(self._firsts, index) - 1
        return self._instances[part], index - self._firsts[part]

    def _time_s(self, part: int, frame: int) -> float | None:
        header, offset = self._instances[part].header, self._offsets_s[part]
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
