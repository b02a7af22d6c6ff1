"""A study: the folder that a scan makes."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from capsight.errors import InputError
from capsight.frames.images import read_image
from capsight.frames.source import Source
from capsight.frames.sources import open_source
from capsight.frames.view import Image
from capsight.models.file import load_model
from capsight.models.model import Model
from capsight.study.findings import Finding, find
from capsight.study.record import Record
from capsight.study.rows import Row, read_rows
from capsight.study.sketch import SKETCH_BYTES
from capsight.study.table import Table

# For people and their programs.
FRAMES_FILE = "frames.csv"
FINDINGS_FILE = "findings.json"
TOP_FINDINGS_FILE = "top-findings.png"
MASKS_FOLDER = "masks"
# For capsight, which never reads a file that a spreadsheet may have saved over.
SCAN_FOLDER = "scan"
ROWS_FILE = f"{SCAN_FOLDER}/rows.jsonl"
SKETCHES_FILE = f"{SCAN_FOLDER}/sketches.bin"
MODEL_FILE = f"{SCAN_FOLDER}/model.capsight"
LOCK_FILE = ".lock"


@dataclass
class Study:
    path: Path
    record: Record

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> Self:
        return cls(Path(folder), Record.read(Path(folder)))

    @property
    def complete(self) -> bool:
        """Whether every frame of the recording was decoded and has its row."""
        return self.record.finished and not self.record.gaps

    @property
    def diseases(self) -> tuple[str, ...]:
        return tuple(self.record.diseases)

    def rows(self) -> Iterator[Row]:
        """With capsule time from the capture rate, if one was given."""
        rows, rate = read_rows(self.path / ROWS_FILE, self.record.frames), self.record.capture_fps
        if rate is None:
            return rows
        return (row._replace(time_s=round(frame / rate, 4)) for frame, row in enumerate(rows))

    def table(self) -> Table:
        return Table.of(self.rows(), len(self.diseases))

    def findings(self) -> list[Finding]:
        """Most suspicious first. Of an unfinished scan, those so far."""
        listed = self.final_findings()
        if listed is None:
            return find(read_rows(self.path / ROWS_FILE, self.record.frames), self.diseases)
        return listed

    def final_findings(self) -> list[Finding] | None:
        """Those in `findings.json`, if the scan got as far as writing its results."""
        names = [field.name for field in fields(Finding)]
        with suppress(ValueError, KeyError, TypeError, FileNotFoundError):
            content = json.loads((self.path / FINDINGS_FILE).read_bytes())
            if content["finished"] and self.record.finished:
                return [Finding(*(found[name] for name in names)) for found in content["findings"]]
        return None

    def sketches(self) -> NDArray[np.uint8]:
        """(frames, SKETCH_BYTES), mapped from disk. An unreadable frame's is all zeros."""
        shape = self.record.frames, SKETCH_BYTES
        if not self.record.frames:
            return np.zeros(shape, np.uint8)
        try:
            return np.memmap(self.path / SKETCHES_FILE, np.uint8, "r", shape=shape)
        except (ValueError, FileNotFoundError) as error:
            raise InputError(f"{self.path} is damaged. Scan it again with --rescan.") from error

    def model(self) -> Model:
        """The study's own copy of the model that scanned it."""
        return load_model(self.path / MODEL_FILE)

    def picture_path(self, frame: int) -> Path:
        return self.path / SCAN_FOLDER / f"{frame}.jpg"

    def picture(self, frame: int) -> Image | None:
        """A finding's key frame, without its burned-in text. It outlasts the recording."""
        path = self.picture_path(frame)
        return read_image(path) if path.exists() else None

    def source(self) -> Source:
        """The recording, opened. The caller closes it."""
        return self._open_same(Path(self.record.input))

    def relink(self, path: Path) -> None:
        """Point the study at its recording's new place."""
        with self._open_same(path), lock(self.path):
            self.record = Record.read(self.path)
            self.update(input=str(path.resolve()))

    def update(self, **changes: Any) -> None:
        record = replace(self.record, **changes)
        if record != self.record:
            record.write(self.path)
        self.record = record

    def _open_same(self, path: Path) -> Source:
        if not path.exists():
            raise InputError(f"The recording is not at {path}.")
        source = open_source(path)
        if source.fingerprint() != self.record.input_fingerprint:
            with source:
                raise InputError(f"{path} is not the recording that was scanned, or has changed.")
        return source


@contextmanager
def lock(folder: Path) -> Iterator[None]:
    """Held while a study is written. The system frees it if the process dies."""
    try:
        held = FileLock(folder / LOCK_FILE).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another scan is writing to {folder}. Wait for it to end.") from None
    with held:
        yield
