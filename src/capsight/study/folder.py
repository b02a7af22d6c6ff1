"""A study: the folder that a scan makes."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from capsight.errors import InputError
from capsight.files import patiently
from capsight.frames.images import read_image
from capsight.frames.source import Outage, Source
from capsight.frames.sources import open_source
from capsight.frames.view import Image
from capsight.models.file import load_model
from capsight.models.model import Model
from capsight.study.findings import Analysis, Finding
from capsight.study.passes import analyze
from capsight.study.record import Record
from capsight.study.scan import format_1
from capsight.study.scan.columns import SOURCE, read_column, row_type
from capsight.study.table import Table

# For people and their programs.
FRAMES_FILE = "frames.csv"
FINDINGS_FILE = "findings.json"
FINDINGS_TABLE = "findings.csv"
TOP_FINDINGS_FILE = "top-findings.png"
MASKS_FOLDER = "masks"
# For capsight, which never reads a file that a spreadsheet may have saved over.
SCANS_FOLDER = "scan"
MODEL_FILE = "model.capsight"
LOCK_FILE = ".lock"

FRAME_COLUMNS = ("source", "time_s", "label", "visibility", "abnormality")


@dataclass
class Study:
    path: Path
    record: Record
    # A rescan keeps its record and masks in its own folder until it has finished.
    staged: bool = False

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> Self:
        return cls(Path(folder), Record.read(Path(folder)))

    @property
    def complete(self) -> bool:
        """Whether every frame of the recording was decoded and has its prediction."""
        return self.record.finished and not self.record.gaps and not self.record.unscored

    @property
    def diseases(self) -> tuple[str, ...]:
        return tuple(self.record.diseases)

    @property
    def scan_folder(self) -> Path:
        return self.path / SCANS_FOLDER / str(self.record.scan or "")

    @property
    def home(self) -> Path:
        """Where the record and the masks are written."""
        return self.scan_folder if self.staged else self.path

    def column(self, name: str) -> NDArray[Any]:
        record, kind = self.record, row_type(len(self.diseases), self.record.depth)
        try:
            if record.frames and name in record.columns:
                return read_column(self.scan_folder, name, kind, record.frames)
            if record.frames and not record.scan:
                if name == "descriptor":
                    return format_1.read_descriptors(self.scan_folder, record.frames)
                if name == "check":
                    return format_1.read_checks(self.scan_folder, record.frames)
                if name in self._format_1:
                    return self._format_1[name]
        except (ValueError, TypeError, FileNotFoundError) as error:
            raise InputError(f"{self.path} is damaged. Scan it again with --rescan.") from error
        return np.zeros(record.frames, object if name == SOURCE else kind[name])

    def table(self) -> Table:
        return Table(self.diseases, self.column, self.record.capture_fps)

    def predictions(self) -> dict[str, Any]:
        """The columns of `frames.csv`, with NaN for an empty cell."""
        table = self.table()
        return {
            "frame": np.arange(len(table)),
            **{name: getattr(table, name) for name in FRAME_COLUMNS},
            **{f"score_{name}": table.scores[:, i] for i, name in enumerate(self.diseases)},
        }

    def findings(self) -> list[Finding]:
        """In the order for a reader. Of an unfinished scan, those so far."""
        return self.analysis().findings

    def analysis(self) -> Analysis:
        return self.saved_analysis() or analyze(self.table())

    def saved_analysis(self) -> Analysis | None:
        """What `findings.json` holds, if this scan got as far as writing its results."""
        with suppress(ValueError, KeyError, TypeError, FileNotFoundError):
            saved = json.loads(patiently((self.path / FINDINGS_FILE).read_bytes))
            if (
                saved["finished"]
                and self.record.finished
                and saved.get("scan", 0) == self.record.scan
            ):
                findings = [Finding(**found) for found in saved["findings"]]
                return Analysis(findings, list(map(tuple, saved.get("repeats", ()))))
        return None

    def model(self) -> Model | None:
        """The study's own copy of the model that scanned it. None if it was made from scores."""
        return load_model(self.scan_folder / MODEL_FILE) if self.record.has_model else None

    def picture_path(self, frame: int) -> Path:
        return self.scan_folder / f"{frame}.jpg"

    def picture(self, frame: int) -> Image | None:
        """A finding's key frame, without its burned-in text. It outlasts the recording."""
        with suppress(InputError):
            return read_image(self.picture_path(frame))
        return None

    def source(self) -> Source:
        """The recording, opened. The caller closes it."""
        return self._open_same(Path(self.record.input))

    def relink(self, path: Path) -> None:
        """Point the study at its recording's new place."""
        if not path.exists():  # a mistyped path, and no outage
            raise InputError(f"The recording is not at {path}.")
        with self._open_same(path), lock(self.path):
            self.record = Record.read(self.path)
            self.update(input=str(path.resolve()))

    def update(self, **changes: Any) -> None:
        record = replace(self.record, **changes)
        if record != self.record:
            record.write(self.home)
        self.record = record

    @cached_property
    def _format_1(self) -> dict[str, NDArray[Any]]:
        return format_1.read_columns(self.scan_folder, self.diseases, self.record.frames)

    def _open_same(self, path: Path) -> Source:
        if not path.exists():
            raise Outage(f"The recording is not at {path}.")
        with ExitStack() as stack:
            source = stack.enter_context(open_source(path, self.record.crop))
            if source.fingerprint() != self.record.input_fingerprint:
                raise InputError(f"{path} is not the recording that was scanned, or has changed.")
            source.expect(np.array(self.column("check")))
            stack.pop_all()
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
