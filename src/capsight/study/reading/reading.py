"""A study as its reader has it: the one owner of the findings, the decisions and the journal.

The page, the report, teaching and the export all ask it, and none merges for itself.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from capsight.errors import InputError
from capsight.frames.view import Mask
from capsight.study.decisions import Decision
from capsight.study.findings import Analysis, Finding
from capsight.study.folder import Study
from capsight.study.reading import form, landmarks, masks
from capsight.study.reading.capsule_time import CapsuleTime
from capsight.study.reading.journal import Action, Journal, open_journal
from capsight.study.reading.listing import listed, proposed
from capsight.study.reading.pictures import Pictures
from capsight.study.reading.state import ReadingState
from capsight.study.stretches import runs_of
from capsight.study.table import Table

KIND = "decision"
REPORTED = (
    *("status", "label", "first_frame", "last_frame", "key_frame"),
    *("term", "size", "grade", "note"),
)
# An outline's authors, as the page and the report name them.
AUTHORS = {
    "reader": "The reader’s outline",
    "corrected": "The model’s outline, corrected by the reader",
    "model": "The model’s outline",
    "search": "The search’s outline",
}


class Outline(NamedTuple):
    mask: Mask
    author: str


class Reading(ExitStack):
    """One scan of a study, read once. The reader's work is read from disk every time."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self.pictures = self.enter_context(Pictures(study))

    @cached_property
    def table(self) -> Table:
        if not self.study.record.frames:
            raise InputError(f"{self.study.path} holds no frames yet. Run its scan again.")
        return self.study.table()

    @cached_property
    def analysis(self) -> Analysis:
        return self.study.analysis()

    @cached_property
    def repeats(self) -> NDArray[np.bool_]:
        marked = np.zeros(self.study.record.frames, bool)
        for first, last in self.analysis.repeats:
            marked[first : last + 1] = True
        return marked

    @cached_property
    def proposals(self) -> dict[Finding, Decision]:
        model = self.study.record.model_fingerprint
        return {found: proposed(found, model) for found in self.analysis.findings}

    def frame(self, frame: int) -> int:
        """The same number, if the study has such a frame."""
        count = self.study.record.frames
        if not 0 <= frame < count:
            raise InputError(f"There is no frame {frame:,}: the last is {count - 1:,}.")
        return frame

    def decisions(self) -> list[Decision]:
        """All that the reader has touched, in the order of the frames."""
        with open_journal(self.study.path) as journal:
            return _stored(journal)

    def revision(self) -> int:
        with open_journal(self.study.path) as journal:
            return journal.revision()

    def state(self, asking: Action | None = None) -> ReadingState:
        viewed = np.zeros(self.study.record.frames, bool)
        with open_journal(self.study.path, asking) as journal:
            for first, last in journal.viewed():
                viewed[first : last + 1] = True
            decisions, marks = _stored(journal), landmarks.stored(journal)
            typed, fields = landmarks.typed_times(journal), journal.present(form.KIND)
            record = self.study.record
            scan = record.model_fingerprint, record.frames, record.capture_fps
            said = [
                (*(getattr(d, n) for n in REPORTED), sorted(d.outlines.items())) for d in decisions
            ]
            content = scan, said, *(sorted(part.items()) for part in (marks, typed, fields))
            return ReadingState(
                revision=journal.revision(),
                last_step=journal.last_step(),
                findings=listed(self.proposals, decisions),
                landmarks=marks,
                viewed=viewed,
                to_undo=journal.to_undo(),
                to_redo=journal.to_redo(),
                time=CapsuleTime(self.table, typed),
                fields=fields,
                finished=journal.finished(),
                digest=hashlib.sha256(ascii(content).encode()).hexdigest(),
            )

    def add_viewed(self, frames: Iterable[int]) -> None:
        marked = np.isin(np.arange(self.study.record.frames), list(frames))
        with open_journal(self.study.path, write=True) as journal:
            for first, last in runs_of(marked):
                journal.add_viewed(first, last)

    def drawn(self, finding: Decision, frame: int) -> Mask:
        with open_journal(self.study.path) as journal:
            return masks.from_png(journal.outline(finding.outlines[frame]))

    def outline(self, finding: Decision, frame: int) -> Outline | None:
        """The reader's own, or else the one that she was shown: never a later model's."""
        if frame in finding.outlines:
            author = "corrected" if frame in finding.corrected else "reader"
            return Outline(self.drawn(finding, frame), author)
        with open_journal(self.study.path) as journal:
            if shown := journal.shown(finding.id, frame):
                return Outline(masks.from_png(shown[0]), shown[1])
        if finding.model in ("", self.study.record.model_fingerprint):
            for found in finding.proposals:
                if found.first_frame <= frame <= found.last_frame and found in self.proposals:
                    mask = self.pictures.outline(frame, found.label)
                    return None if mask is None else Outline(mask, "model")
        return None

    @contextmanager
    def changing(self, action: Action | None = None) -> Iterator["Change"]:
        """All that the block puts is one action, and is on disk when it ends."""
        with open_journal(self.study.path, action, write=True) as journal:
            change = Change(self, journal)
            yield change
        self.keep_shown(change.made)

    def keep_shown(self, decisions: Iterable[Decision]) -> None:
        """Keep the pictures and outlines that decisions rest on, which a rescan would replace."""
        shown = []
        for decision in decisions:
            for frame in {decision.key_frame, *decision.outlines}:
                with suppress(InputError, OSError):  # The decision stands without them.
                    self.pictures.keep(frame)
                    if found := self.outline(replace(decision, outlines={}), frame):
                        shown.append((decision.id, frame, found.author, masks.to_png(found.mask)))
        if shown:
            with open_journal(self.study.path, write=True) as journal:
                for row in shown:
                    journal.add_shown(*row)


class Change:
    """The reading inside one transaction. `edits.py` has what a reader can do with it."""

    def __init__(self, reading: Reading, journal: Journal) -> None:
        self.reading, self.journal = reading, journal
        self.made: list[Decision] = []

    @cached_property
    def findings(self) -> dict[str, Decision]:
        """As they were when the action began."""
        return {d.id: d for d in listed(self.reading.proposals, _stored(self.journal))}

    def finding(self, name: str) -> Decision:
        if name not in self.findings:
            raise InputError("That finding was removed in another tab, or by a new scan.")
        return self.findings[name]

    def outlined(self, decision: Decision, outlines: Mapping[int, Mask | None]) -> Decision:
        numbers = {f: number for f, number in decision.outlines.items() if f not in outlines}
        for frame, mask in outlines.items():
            if mask is not None:
                numbers[frame] = self.journal.add_outline(masks.to_png(mask))
        return replace(decision, outlines=numbers)

    def put(self, decision: Decision, summary: str) -> None:
        decision.check()
        before = self.findings.get(decision.id)
        if decision != before:
            reader, scanned_by = self.journal.action.reader, self.reading.study.record
            model = decision.model or ("" if before else scanned_by.model_fingerprint)
            decision = replace(decision, reader=reader, model=model)
            self.journal.record(KIND, decision.id, _json(before), _json(decision), summary)
            self.made.append(decision)

    def remove(self, decision: Decision, summary: str) -> None:
        self.journal.record(KIND, decision.id, _json(decision), None, summary)

    def check(self) -> None:
        """After an undo or a redo, which must fit what was done since."""
        landmarks.check_order(landmarks.stored(self.journal))
        for decision in _stored(self.journal):
            decision.check()


def _stored(journal: Journal) -> list[Decision]:
    decisions = map(Decision.from_json, journal.present(KIND).values())
    return sorted(decisions, key=lambda decision: (decision.first_frame, decision.id))


def _json(decision: Decision | None) -> object:
    return decision and asdict(decision)
