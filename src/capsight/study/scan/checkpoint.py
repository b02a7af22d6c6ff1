"""Saving a scan as it goes, so that it can resume from any moment."""

import json
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice

from capsight.files import sync_open
from capsight.frames.source import Gap
from capsight.study.folder import Study
from capsight.study.scan.columns import SOURCE, Rows, column_path, row_type

CHECKPOINT_S = 1.0


class ColumnWriter(ExitStack):
    """Appends to a scan's columns. The record counts a frame only once it is on the disk."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, record = study, study.record
        self.count, self.gaps, self.unscored = record.frames, list(record.gaps), record.unscored
        self.row_type = row_type(len(record.diseases), record.depth)
        self._files = {}
        for name in (SOURCE, *(self.row_type.names or ())):
            study.column(name)  # A file that is too short is damage, not something to fill up.
            file = self.enter_context(column_path(study.scan_folder, name).open("a+b"))
            file.seek(0)
            lines = islice(file, self.count)
            size = (
                sum(map(len, lines))
                if name == SOURCE
                else self.row_type[name].itemsize * self.count
            )
            file.truncate(size)
            file.seek(size)
            self._files[name] = file
        self._due = time.monotonic() + CHECKPOINT_S

    @property
    def decoded(self) -> int:
        """The frames so far that are not damaged."""
        ends = [(g.first_frame, g.last_frame) for g in self.gaps if g.last_frame is not None]
        return self.count - sum(last + 1 - first for first, last in ends)

    def append(self, names: Iterable[str], rows: Rows, damage: dict[int, str]) -> None:
        """`damage` is the cause for each damaged frame."""
        lines = [json.dumps(name).encode() + b"\n" for name in names]
        for name, file in self._files.items():
            file.write(b"".join(lines) if name == SOURCE else rows[name].tobytes())
        self.count += len(lines)
        for frame, cause in damage.items():
            if self.gaps and (self.gaps[-1].last_frame, self.gaps[-1].cause) == (frame - 1, cause):
                self.gaps[-1] = replace(self.gaps[-1], last_frame=frame)
            else:
                self.gaps.append(Gap(frame, frame, cause))
        if time.monotonic() >= self._due and self.decoded:
            with suppress(PermissionError):  # Someone holds the record open: the next one counts.
                self.checkpoint()

    def checkpoint(self, finished: bool = False) -> None:
        for file in self._files.values():
            sync_open(file)
        self._study.update(
            frames=self.count,
            unscored=self.unscored,
            gaps=tuple(self.gaps),
            columns=list(self._files),
            finished=finished,
        )
        self._due = time.monotonic() + CHECKPOINT_S
