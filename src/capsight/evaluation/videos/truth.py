"""What is known of one recording: its lesions, and each frame's classes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from capsight.datasets.table import Fault
from capsight.detector import NORMAL
from capsight.evaluation.lesions import Range, covered
from capsight.evaluation.roc import Codes
from capsight.evaluation.tally import Truth
from capsight.study.stretches import runs_of

UNKNOWN = "unknown"
WHOLE_VIDEO = 0, -1  # a normal video's range is empty, since frames in no range are normal


class Mark(NamedTuple):
    """A row of the truth."""

    video: str
    first: int
    last: int
    label: str
    is_range: bool  # and so frames in no row are normal
    lesion: str | None = None
    patient: str | None = None
    row: int | None = None


class TrueLesion(NamedTuple):
    name: str | None
    labels: Truth
    ranges: list[Range]


@dataclass(frozen=True, eq=False)
class VideoTruth:
    name: str
    marks: Sequence[Mark]
    scanned: int  # frames

    @cached_property
    def frames(self) -> int:
        """More than were scanned, where the scan stopped short of a labelled frame."""
        return max(self.scanned, *(mark.last + 1 for mark in self.marks), 0)

    @property
    def patient(self) -> str | None:
        return next((mark.patient for mark in self.marks if mark.patient), None)

    @cached_property
    def diseased(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.label not in (NORMAL, UNKNOWN)]

    @cached_property
    def lesions(self) -> list[TrueLesion]:
        """In the order of their frames."""
        joined: dict[object, list[Mark]] = defaultdict(list)
        loose: dict[str, list[Mark]] = defaultdict(list)
        for mark in self.diseased:
            if mark.lesion or mark.is_range:
                joined[mark.lesion or (mark.first, mark.last, mark.label)].append(mark)
            else:
                loose[mark.label].append(mark)
        lesions = [
            TrueLesion(
                marks[0].lesion,
                tuple(dict.fromkeys(mark.label for mark in marks)),
                sorted((mark.first, mark.last) for mark in marks),
            )
            for marks in joined.values()
        ]
        for label, marks in loose.items():
            lesions += (TrueLesion(None, (label,), [run]) for run in runs_of(self._covered(marks)))
        return sorted(lesions, key=lambda lesion: (lesion.ranges[0], lesion.labels))

    def coded(self) -> tuple[list[Truth], Codes]:
        """The truths that occur, and each frame's index among them: -1 where it is unknown."""
        normal = self._labelled(NORMAL) | any(mark.is_range for mark in self.marks)
        codes = np.where(normal & ~self._labelled(UNKNOWN), 0, -1)
        truths: list[Truth] = [(NORMAL,)]
        for label in sorted({mark.label for mark in self.diseased}):
            shows = self._labelled(label)
            before, which = np.unique(codes[shows], return_inverse=True)
            codes[shows] = len(truths) + which
            truths += [(*(truths[code] if code > 0 else ()), label) for code in before]
        return truths, codes

    def faults(self, frames: int) -> Iterator[Fault]:
        """`frames` is the most that the recording can have."""
        if late := [mark for mark in self.marks if mark.last >= frames]:
            cause = f"is past the end of {self.name}, whose last is {frames - 1:,}"
            for mark in late:
                yield mark.row, f"frame {mark.last:,} {cause}. Count from 0, and check the video."
            return
        sick = self._covered(self.diseased)
        for mark in self.marks:
            if mark.patient and mark.patient != self.patient:
                yield mark.row, f"{self.name} is of patient {self.patient} already. Keep one."
            if mark.label == NORMAL:
                part = sick if mark.last < 0 else sick[mark.first : mark.last + 1]
                if part.any():
                    yield mark.row, self._contradiction(mark.first + int(part.argmax()))

    def _contradiction(self, frame: int) -> str:
        other = next(mark for mark in self.diseased if mark.first <= frame <= mark.last)
        where = f" in row {other.row}" if other.row else ""
        return f"frame {frame:,} of {self.name} is normal, but {other.label}{where}. Correct one."

    def _labelled(self, label: str) -> NDArray[np.bool_]:
        return self._covered([mark for mark in self.marks if mark.label == label])

    def _covered(self, marks: Sequence[Mark]) -> NDArray[np.bool_]:
        return covered([(mark.first, mark.last) for mark in marks], self.frames)
