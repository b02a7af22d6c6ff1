"""One scan of a study, as the page gets it."""

import hashlib
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from capsight.errors import InputError
from capsight.frames.source import Gap
from capsight.reports.content import status
from capsight.reports.notices import model_notes
from capsight.study.decisions import GRADES, LONGEST_TEXT, Decision
from capsight.study.folder import Study
from capsight.study.reading import form, lewis
from capsight.study.reading.journal import Action
from capsight.study.reading.landmarks import LANDMARKS
from capsight.study.reading.reading import Reading
from capsight.study.reading.state import ReadingState
from capsight.study.reading.terms import TERMS
from capsight.study.record import Record
from capsight.study.scan.format_1 import add_checks
from capsight.study.stretches import runs_of, stretches
from capsight.study.summary import warnings

KEPT_SESSIONS = 4  # A scan that is under way gives another at each reload.


class ReadingSession:
    def __init__(self, folder: Path) -> None:
        self.reading = Reading(Study.open(folder))
        self.stamp = scan_stamp(self.reading.study)
        self.count = len(self.reading.table)
        self._state = self.reading.state()
        self._findings = {finding.id: finding for finding in self._state.findings}
        study, source = self.reading.study, self.reading.pictures.source
        if source and not study.record.scan:
            threading.Thread(
                target=add_checks, args=(study.scan_folder, source), daemon=True
            ).start()
        # The first outline loads the model. Done later, that would stall the page as it opens.
        with suppress(InputError):
            key = self._state.findings[0].key_frame if self._state.findings else 0
            self.reading.pictures.outline(key, study.diseases[0])

    def news(self) -> dict[str, Any]:
        """Whether the study was scanned again or pointed at its recording anew, or has grown."""
        then, now = self.reading.study.record, Study.open(self.reading.study.path).record
        replaced = scan_name(then) != scan_name(now) or then.input != now.input
        return {"replaced": replaced, "scanned": now.frames, "scan_finished": now.finished}

    def finding(self, name: str) -> Decision:
        if self.reading.revision() != self._state.revision:
            self._read()
        if name not in self._findings:
            raise InputError("That finding is no longer in the study.")
        return self._findings[name]

    def constants(self) -> dict[str, Any]:
        """All that stays the same during a reading, but for the frames' own numbers."""
        study, pictures = self.reading.study, self.reading.pictures
        rest = [] if study.record.finished else [Gap(self.count, None, "not scanned")]
        return {
            "name": study.path.resolve().name,
            "stamp": self.stamp,
            "scan": scan_name(study.record),
            "finished": study.record.finished,
            "form": {
                "examination": _fields(form.EXAMINATION),
                "assessment": _fields(form.ASSESSMENT),
                "lewis": {
                    row: _fields(
                        {n: form.LEWIS[n] for n in (lewis.field_name(row, p) for p in parts)}
                    )
                    for row, parts in lewis.ROWS.items()
                },
            },
            "count": self.count,
            "diseases": study.diseases,
            "warnings": warnings(study),
            "source_problem": None if pictures.source else str(pictures.problem),
            "is_dicom": study.record.kind == "dicom",
            "model": model_notes(study),
            "stretches": list(
                map(vars, stretches(self.reading.table, [*study.record.gaps, *rest]))
            ),
            "landmarks": LANDMARKS,
            "grades": GRADES,
            "terms": TERMS,
            "longest": LONGEST_TEXT,
        }

    def tracks(self) -> bytes:
        """Capsule time as float64, then one byte a frame for each of: red, green, blue,
        the label; in percent, visibility, abnormality and each disease's score; 1 for a repeat;
        and 1 for an estimated time.
        """
        table, time = self.reading.table, self.reading.state().time
        shares = np.vstack([table.visibility, table.abnormality, table.scores.T])
        labels = (table.code + 1).view(np.uint8)
        percents = np.rint(100 * np.nan_to_num(shares))
        rows = np.vstack([table.color.T, labels, percents, self.reading.repeats, time.estimated])
        return time.seconds.astype("<f8").tobytes() + rows.astype(np.uint8).tobytes()

    def state(self, asking: Action, known_revision: int | None = None) -> dict[str, Any]:
        """The reading as it is on disk. Only its revision, if the page has that one."""
        head = self.news() | {"revision": self.reading.revision()}
        if head["revision"] == known_revision:
            return head
        state = self._read(asking)
        marks = state.landmarks
        return head | {
            "revision": state.revision,
            "last_step": state.last_step,
            "findings": list(map(self._for_page, state.findings)),
            "landmarks": marks,
            "landmark_times": {name: state.time.at(frame) for name, frame in marks.items()},
            "viewed": runs_of(state.viewed),
            "transits": [(transit.name, str(transit)) for transit in state.time.transits(marks)],
            "to_undo": state.to_undo and state.to_undo._asdict(),
            "to_redo": state.to_redo and state.to_redo._asdict(),
            "fields": state.fields,
            "cecum": state.cecum,
            "draft_summary": state.draft_summary,
            "summary_is_stale": state.summary_is_stale,
            "lewis": lewis.in_words(state.fields),
            "report_status": status(state.finished, state.signature),
            "is_finished": state.signature is not None,
            "finished": [signature._asdict() for signature in state.finished],
        }

    def _for_page(self, decision: Decision) -> dict[str, Any]:
        hidden = ("seen", "merged", "corrected", "model")
        values = {name: value for name, value in vars(decision).items() if name not in hidden}
        # Stacks are numbered anew by each scan.
        now = self.reading.proposals.get(decision.proposal) if decision.proposal else None
        return values | {
            "proposal": decision.proposal and vars(decision.proposal),
            "stack": now and now.proposal and now.proposal.stack,
            "doubtful": decision.doubtful,
            "annotated": decision.annotated,
        }

    def _read(self, asking: Action | None = None) -> ReadingState:
        state = self.reading.state(asking)
        self._findings, self._state = {finding.id: finding for finding in state.findings}, state
        return state


class Sessions:
    """A page stays with the scan that it opened on, whatever happens to the study since."""

    def __init__(self, folder: Path) -> None:
        self._latest = ReadingSession(folder)
        self._by_stamp = {self._latest.stamp: self._latest}
        self._lock = threading.Lock()

    def of(self, stamp: str | None) -> ReadingSession:
        if stamp is not None and stamp not in self._by_stamp:
            raise InputError("This page shows another scan of the study. Reload it.")
        return self._by_stamp[stamp] if stamp else self._latest

    def fresh(self) -> ReadingSession:
        """For a page that is opening. Its recording may have gone, or come back."""
        with self._lock:
            old, study = self._latest, self._latest.reading.study
            gone = old.reading.pictures.problem or not Path(study.record.input).exists()
            if gone or scan_stamp(Study.open(study.path)) != old.stamp:
                self._latest = ReadingSession(study.path)
                if self._latest.stamp == old.stamp:
                    old.reading.close()
                self._by_stamp[self._latest.stamp] = self._latest
                for stamp in list(self._by_stamp)[:-KEPT_SESSIONS]:
                    self._by_stamp.pop(stamp).reading.close()
            return self._latest

    def close(self) -> None:
        for session in self._by_stamp.values():
            session.reading.close()


def _fields(fields: dict[str, form.Field]) -> dict[str, Any]:
    return {name: field._asdict() for name, field in fields.items()}


def scan_name(record: Record) -> str:
    """The same while a scan goes on."""
    return f"{record.input_fingerprint[:12]}-{record.scan}-{record.capture_fps}"


def scan_stamp(study: Study) -> str:
    return hashlib.sha256(repr(study.record).encode()).hexdigest()[:16]
