"""The studies in one folder, and what can be done with each."""

import hashlib
import os
import re
import threading
import time
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from capsight.detector import feature_depth
from capsight.errors import InputError, explain
from capsight.files import remove
from capsight.frames.field_of_view import blank_outside
from capsight.frames.source import Frame
from capsight.frames.synthetic import synthetic_frame
from capsight.models.file import load_model
from capsight.reports.finishing import FINISHED_FOLDER
from capsight.review.worklist.queue import STOPPED, Job, ScanQueue
from capsight.study import folder as layout
from capsight.study.decisions import ACCEPTED, UNREVIEWED
from capsight.study.folder import Study, lock
from capsight.study.reading import journal
from capsight.study.reading.pictures import KEPT_FOLDER
from capsight.study.reading.reading import Reading
from capsight.study.record import RECORD_FILE
from capsight.study.scan.columns import fill_row, row_type
from capsight.study.scan.resume import SCAN_FILES

OWN_FILES = (*SCAN_FILES, KEPT_FOLDER, FINISHED_FOLDER, journal.FILE_NAME, RECORD_FILE)
READINGS_S = 0.3  # spent on readings for one listing; the rest follow in the next


class Worklist:
    """A study is known to the page by a digest, since its name may be the patient's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        held = list(folder.glob("[!.]*")) if folder.is_dir() else None
        if held is None or (held and not any((path / RECORD_FILE).exists() for path in held)):
            raise InputError(f"{folder} is not a study, nor a folder of studies.")
        self._queue = ScanQueue(self.folder)
        self._known: dict[tuple[str, str], tuple[object, dict[str, Any]]] = {}
        self._lock = threading.Lock()
        threading.Thread(target=_compile, daemon=True).start()

    def rows(self) -> list[dict[str, Any]]:
        """The newest first."""
        jobs, due = self._queue.jobs, time.monotonic() + READINGS_S
        rows = [self._row(name, jobs.get(name)) for name in self._names()]
        rows.sort(key=lambda row: (row["date"] or "9", row["name"]), reverse=True)
        for row in rows:
            if row["frames"]:
                row |= self._remembered(row["name"], _reading, time.monotonic() < due)
        return rows

    def path_of(self, study: str) -> Path:
        for name in self._names():
            if _digest(name) == study:
                return self.folder / name
        raise InputError("That study is no longer in the worklist.")

    def add(self, recording: Path, model: Path | None, crop: str, capture_fps: str) -> str:
        """A recording that is listed already is not scanned twice."""
        recording = recording.resolve()
        if not recording.exists():
            raise InputError(f"{recording}: there is no such file or folder.")
        if self.folder.is_relative_to(recording):
            raise InputError(f"{recording} holds the worklist itself. Choose one recording.")
        fingerprint = load_model(model).fingerprint
        given = {"model": model and model.resolve(), "crop": crop, "capture-fps": capture_fps}
        job = Job(str(recording), [f"--{name}={value}" for name, value in given.items() if value])
        with self._lock:
            for row in (self._row(name, self._queue.jobs.get(name)) for name in self._names()):
                if (
                    row["recording"] == job.recording
                    and row.get("model", fingerprint) == fingerprint
                ):
                    if row["state"] != "scanned":
                        self._queue.add(row["name"], job)
                    return row["id"]
            stem = re.sub(r"^\.+", "", recording.name if recording.is_dir() else recording.stem)
            names = (f"{stem or 'study'}{f' ({n})' if n > 1 else ''}" for n in count(1))
            taken = {name.casefold() for name in (*os.listdir(self.folder), *self._queue.jobs)}  # noqa: PTH208
            self._queue.add(name := next(n for n in names if n.casefold() not in taken), job)
            return _digest(name)

    def resume(self, study: str) -> None:
        path = self.path_of(study)
        if not (job := self._queue.jobs.get(path.name)):
            opened = Study.open(path)
            if not opened.record.has_model:
                raise InputError("It is made from a table of scores. Resume it by its command.")
            job = Job(opened.record.input, [f"--model={opened.scan_folder / layout.MODEL_FILE}"])
        self._queue.add(path.name, job)

    def stop(self, study: str) -> None:
        self._queue.stop(self.path_of(study).name)

    def remove(self, study: str) -> None:
        """Only what capsight wrote goes. The recording stays, even if it was put in the study."""
        path = self.path_of(study)
        self._queue.stop(path.name, forget=True)
        if not (path / RECORD_FILE).exists():
            return
        recording = Path(self._row(path.name, None)["recording"]).resolve()
        if any(recording.is_relative_to((path / own).resolve()) for own in OWN_FILES):
            raise InputError(f"The recording lies among the study's files. Move it: {recording}")
        with lock(path):
            for name in OWN_FILES:
                remove(path / name)
        with suppress(OSError):
            remove(path / layout.LOCK_FILE)
            path.rmdir()

    def close(self) -> None:
        self._queue.close()

    def _names(self) -> set[str]:
        return {path.parent.name for path in self.folder.glob(f"[!.]*/{RECORD_FILE}")} | {
            *self._queue.jobs
        }

    def _row(self, name: str, job: Job | None) -> dict[str, Any]:
        row = {"id": _digest(name), "name": name, "frames": 0, "date": "", "state": STOPPED}
        row |= {"recording": job.recording if job else "", "message": ""}
        row |= self._remembered(name, _scan, True)
        return row | ({"state": job.state, "message": job.message} if job else {})

    def _remembered(self, name: str, read: Any, in_time: bool) -> dict[str, Any]:
        """Read again only when the study's files have changed."""
        path, changed = self.folder / name, []
        for file in (RECORD_FILE, journal.FILE_NAME):
            with suppress(OSError):
                changed.append((path / file).stat().st_mtime_ns)
        stamp, values = self._known.get((name, read.__name__), (None, {}))
        if changed and stamp != changed and (in_time or len(changed) == 1):
            try:
                values = read(Study.open(path))
            except (InputError, OSError) as error:
                values = {"state": "failed", "message": explain(error)}
            self._known[name, read.__name__] = changed, values
        return values if changed else {}


def _scan(study: Study) -> dict[str, Any]:
    record = study.record
    first_written = study.scan_folder / (layout.MODEL_FILE if record.has_model else "code.bin")
    begun = first_written.stat().st_mtime if record.frames else time.time()
    return {
        "recording": record.input,
        "model": record.model_fingerprint,
        "frames": record.frames,
        "of": record.estimated_frames,
        "state": "scanned" if record.finished else STOPPED,
        "message": "Parts of the recording could not be read." if record.gaps else "",
        "date": f"{datetime.fromtimestamp(begun):%Y-%m-%d %H:%M}",
    }


def _reading(study: Study) -> dict[str, Any]:
    if not (study.path / journal.FILE_NAME).exists():
        return {"reading": "Not read"}
    with Reading(study) as reading:
        state = reading.state()
    statuses = [finding.status for finding in state.findings]
    viewed = int(100 * state.viewed.mean())
    progress = (
        f"{len(statuses) - statuses.count(UNREVIEWED):,} of {len(statuses):,} findings reviewed, "
        f"{statuses.count(ACCEPTED):,} confirmed; {viewed}% of frames viewed"
    )
    report = "Report finished" if state.signature else "Amendment in draft" * bool(state.finished)
    patient = " ".join(state.fields.get(name, "") for name in ("patient", "patient_id")).strip()
    return {"reading": f"{report}. {progress}" if report else progress, "patient": patient}


def _digest(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:16]


def _compile() -> None:
    """A first run compiles for half a minute. That can pass while she chooses a recording."""
    model, image = load_model(), synthetic_frame("bleeding", 0, 336)[0]
    row = np.zeros(1, row_type(len(model.diseases), feature_depth(model.detector)))[0]
    fill_row(row, Frame(0, "", None, image.copy), image, model.infer([image])[0], model.diseases)
    model.outline(blank_outside(image), model.diseases[0])
