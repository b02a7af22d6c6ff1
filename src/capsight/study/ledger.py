"""Saving a scan as it goes, so that it can resume from any moment."""

import os
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import simplejpeg
from numpy.typing import NDArray

from capsight.errors import InputError
from capsight.frames.field_of_view import blank_outside
from capsight.frames.source import Gap, Source
from capsight.frames.view import Image
from capsight.study.findings import Joiner, Run
from capsight.study.folder import ROWS_FILE, SKETCHES_FILE, Study
from capsight.study.rows import Row, read_rows, to_line

CHECKPOINT_S = 1.0


class Entry(NamedTuple):
    row: Row
    sketch: NDArray[np.uint8]
    picture: Image | None  # of a suspicious frame, which may turn out to be a key frame
    frame_bytes: int


class Ledger(ExitStack):
    """Appends to the study's files. The record counts a frame only once it is on the disk."""

    def __init__(self, study: Study, source: Source) -> None:
        super().__init__()
        self._study, self._source = study, source
        self._joiner = Joiner(study.diseases)
        self._gaps: list[Gap] = []
        self.count = self.frame_bytes = self._damaged = 0
        for row in read_rows(study.path / ROWS_FILE, study.record.frames):
            self._follow(row, None)
        sketch_bytes = study.sketches().nbytes
        self._rows = self.enter_context((study.path / ROWS_FILE).open("a+b"))
        self._rows.seek(0)
        self._rows.truncate(sum(map(len, islice(self._rows, self.count))))
        self._rows.seek(0, os.SEEK_END)
        self._sketches = self.enter_context((study.path / SKETCHES_FILE).open("ab"))
        self._sketches.truncate(sketch_bytes)
        self._due = time.monotonic() + CHECKPOINT_S

    def add(self, entries: list[Entry]) -> None:
        for entry in entries:
            self._rows.write(to_line(entry.row))
            self._sketches.write(entry.sketch.tobytes())
            for run in self._follow(entry.row, entry.picture):
                self._keep_picture(run)
        self.frame_bytes = max(entry.frame_bytes for entry in entries)
        if time.monotonic() >= self._due and self._damaged < self.count:
            self._checkpoint(gaps=tuple(self._gaps))
            self._due = time.monotonic() + CHECKPOINT_S

    def finish(self) -> None:
        gaps = (*self._gaps, *self._source.gaps)
        if self._damaged == self.count:
            cause, place = gaps[0].cause if gaps else "it is empty.", str(self._source.path)
            raise InputError(cause if place in cause else f"{place}: no frame can be read: {cause}")
        for run in self._joiner.unended():
            self._keep_picture(run)
        self._checkpoint(gaps=gaps, finished=True)

    def _follow(self, row: Row, picture: Image | None) -> list[Run]:
        frame = self.count
        self.count += 1
        if row.damage is not None:
            self._damaged += 1
            last = self._gaps[-1] if self._gaps else None
            if last and (last.last_frame, last.cause) == (frame - 1, row.damage):
                self._gaps[-1] = replace(last, last_frame=frame)
            else:
                self._gaps.append(Gap(frame, frame, row.damage))
        return self._joiner.add(frame, row, picture)

    def _keep_picture(self, run: Run) -> None:
        image = run.key_picture
        if image is None:  # It was judged before the scan resumed.
            with suppress(InputError):
                image = self._source.fetch(run.key_frame)
        if image is not None:
            # Video has half the resolution in color already, and that halves the encoding.
            chroma = "420" if self._source.kind == "video" else "444"
            jpeg = simplejpeg.encode_jpeg(blank_outside(image), 90, colorsubsampling=chroma)
            self._study.picture_path(run.key_frame).write_bytes(jpeg)

    def _checkpoint(self, **changes: Any) -> None:
        for file in (self._rows, self._sketches):
            file.flush()
            os.fsync(file.fileno())
        self._study.update(frames=self.count, **changes)
