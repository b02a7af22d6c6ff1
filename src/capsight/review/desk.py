"""A study as the page sees it."""

import hashlib
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.reports.notices import model_notes
from capsight.study.decisions import GRADES, LONGEST_TEXT, Decision, stored_decisions
from capsight.study.folder import Study
from capsight.study.journal import open_journal
from capsight.study.landmarks import LANDMARKS, stored_landmarks, transits
from capsight.study.pictures import Pictures
from capsight.study.reading import proposals, settled
from capsight.study.stretches import stretches
from capsight.study.summary import warnings
from capsight.study.terms import TERMS


class Desk:
    """One scan of a study, read once. The reader's work is read from disk every time."""

    def __init__(self, folder: Path) -> None:
        self.study = Study.open(folder)
        self.stamp = scan_stamp(self.study)
        self.table = self.study.table()
        self.count = len(self.table.label)
        if not self.count:
            raise InputError(f"{folder} holds no frames yet. Run its scan again to finish it.")
        self.findings = {finding.id: finding for finding in proposals(self.study)}
        self.warnings = warnings(self.study)
        self.pictures = Pictures(self.study)
        # The first outline loads the model. Done later, that would stall the page as it opens.
        for first in islice(self.findings.values(), 1):
            with suppress(InputError):
                self.pictures.outline(first, first.key_frame, self.pictures.frame(first.key_frame))

    def outdated(self) -> bool:
        """Whether the study was scanned again, or its recording has gone or may be back."""
        gone = self.pictures.problem or not Path(self.study.record.input).exists()
        return bool(gone) or scan_stamp(Study.open(self.study.path)) != self.stamp

    def check_frame(self, frame: int) -> int:
        if not 0 <= frame < self.count:
            raise InputError(f"There is no frame {frame:,}: the last is {self.count - 1:,}.")
        return frame

    def finding(self, name: str) -> Decision:
        with open_journal(self.study.path) as journal:
            found = stored_decisions(journal).get(name) or self.findings.get(name)
        if found is None:
            raise InputError("That finding is no longer in the study. Reload the page.")
        return found

    def overview(self) -> dict[str, Any]:
        """All that stays the same during a reading, but for the frames' own numbers."""
        record = self.study.record
        return {
            "name": self.study.path.resolve().name,
            "stamp": self.stamp,
            "count": self.count,
            "diseases": self.study.diseases,
            "warnings": self.warnings,
            "source_problem": self.pictures.problem,
            "is_dicom": record.kind == "dicom",
            "model": model_notes(self.study),
            "findings": [_for_page(finding) for finding in self.findings.values()],
            "stretches": [vars(stretch) for stretch in stretches(self.table, record.gaps)],
            "landmarks": LANDMARKS,
            "grades": GRADES,
            "terms": TERMS,
            "longest": LONGEST_TEXT,
        }

    def tracks(self) -> bytes:
        """Capsule time as float64, then one byte a frame for each of: red, green, blue,
        the label, and, in percent, visibility, abnormality and each disease's score.
        """
        table, labels = self.table, np.asarray(self.table.label)
        codes = np.full(self.count, 255)  # unreadable
        for code, label in enumerate((NORMAL, *self.study.diseases)):
            codes[labels == label] = code
        shares = np.vstack([table.visibility, table.abnormality, table.scores.T])
        rows = np.vstack([table.color.T, codes, np.rint(100 * np.nan_to_num(shares))])
        return table.time_s.astype("<f8").tobytes() + rows.astype(np.uint8).tobytes()

    def reading(self, known_revision: int | None = None) -> dict[str, Any]:
        """The reader's work as it is on disk. Only its revision, if the page has that one."""
        with open_journal(self.study.path) as journal:
            head = {
                "stamp": scan_stamp(Study.open(self.study.path)),
                "revision": journal.revision(),
            }
            if head["revision"] == known_revision:
                return head
            decisions = stored_decisions(journal).values()
            landmarks, last = stored_landmarks(journal), journal.last_change()
        return head | {
            "decisions": [_for_page(decision) for decision in decisions],
            "settled": list(settled(self.findings.values(), decisions)),
            "landmarks": landmarks,
            "transits": [(t.name, str(t)) for t in transits(landmarks, self.table.time_s)],
            "last_change": last and dict(zip(("step", "subject", "summary"), last, strict=True)),
        }


def scan_stamp(study: Study) -> str:
    """Changes when the study is scanned again, or pointed at its recording anew."""
    return hashlib.sha256(repr(study.record).encode()).hexdigest()


def _for_page(decision: Decision) -> dict[str, Any]:
    return vars(decision) | {"proposal": decision.proposal and vars(decision.proposal), "seen": ()}
