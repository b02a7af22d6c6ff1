"""What a reader decided. Decisions are tied to frame numbers, so they outlive any model."""

import io
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from capsight.detector import NORMAL, UNREADABLE
from capsight.errors import InputError
from capsight.frames.view import Mask
from capsight.study.journal import Journal, open_journal

ACCEPTED = "accepted"
REJECTED = "rejected"
UNREVIEWED = "unreviewed"  # no verdict yet, though it may already have a note or an outline

# Saurin's grades of a lesion's bleeding potential.
GRADES = {
    "P0": "no bleeding potential",
    "P1": "uncertain bleeding potential",
    "P2": "high bleeding potential",
}
LONGEST_TEXT = {"label": 40, "term": 80, "note": 5000}  # characters
KIND = "decision"


@dataclass(frozen=True)
class Proposal:
    """The model's verdict, as the reader saw it. A later scan does not change it."""

    label: str
    first_frame: int
    last_frame: int
    key_frame: int
    score: float


@dataclass(frozen=True)
class Decision:
    """A reader's verdict on a run of frames.

    `label` is the disease that was accepted or rejected. A frame that the reader called normal
    without a proposal is rejected, with the label `normal`.
    """

    id: str
    status: str
    label: str
    first_frame: int
    last_frame: int  # inclusive
    key_frame: int
    proposal: Proposal | None = None  # None if the reader added it
    term: str = ""
    grade: str = ""
    note: str = ""
    seen: tuple[int, ...] = ()  # its frames that stood still on the screen before the verdict
    outlines: Mapping[int, int] = field(default_factory=dict)  # frame: number in the journal

    @property
    def model_label(self) -> str | None:
        return self.proposal.label if self.proposal else None

    @property
    def judged_frames(self) -> list[int]:
        """The frames that the reader really looked at. The rest of the run is only implied."""
        frames = {*self.seen, *self.outlines} or {self.key_frame}
        return sorted(f for f in frames if self.first_frame <= f <= self.last_frame)


def read_decisions(folder: Path) -> list[Decision]:
    """A study's accepted and rejected findings, in the order of their frames."""
    with open_journal(folder) as journal:
        return [d for d in stored_decisions(journal).values() if d.status != UNREVIEWED]


def read_outlines(folder: Path, decision: Decision) -> dict[int, Mask]:
    """The outlines that the reader drew, by frame, at the source's size."""
    with open_journal(folder) as journal:
        pictures = {frame: journal.outline(number) for frame, number in decision.outlines.items()}
    return {frame: mask_from_png(png) for frame, png in pictures.items()}


def mask_to_png(mask: Mask) -> bytes:
    png = io.BytesIO()
    PIL.Image.fromarray(mask).save(png, "PNG")
    return png.getvalue()


def mask_from_png(png: bytes) -> Mask:
    return np.asarray(PIL.Image.open(io.BytesIO(png)).convert("L")) > 0


def save_decision(
    folder: Path, decision: Decision, outlines: Mapping[int, Mask | None] | None = None
) -> None:
    """Write a decision, with any new outlines, in one step."""
    with open_journal(folder, write=True) as journal:
        record_decision(journal, decision, outlines or {}, f"Decided on {decision.label}")


def stored_decisions(journal: Journal) -> dict[str, Decision]:
    decisions = map(_decision, journal.present(KIND).values())
    return {d.id: d for d in sorted(decisions, key=lambda d: (d.first_frame, d.id))}


def record_decision(
    journal: Journal, decision: Decision, outlines: Mapping[int, Mask | None], summary: str
) -> None:
    """Check and record a decision. An outline of None takes the frame's outline away."""
    numbers = {f: number for f, number in decision.outlines.items() if f not in outlines}
    for frame, mask in outlines.items():
        if mask is not None:
            numbers[frame] = journal.add_outline(mask_to_png(mask))
    decision = replace(decision, outlines=numbers)
    _check(decision)
    journal.record(KIND, decision.id, asdict(decision), summary)


def _decision(values: dict[str, Any]) -> Decision:
    parsed: dict[str, Any] = {
        "proposal": values["proposal"] and Proposal(**values["proposal"]),
        "seen": tuple(values["seen"]),
        "outlines": {int(frame): number for frame, number in values["outlines"].items()},
    }
    return Decision(**values | parsed)


def _check(decision: Decision) -> None:
    if decision.status not in (ACCEPTED, REJECTED, UNREVIEWED):
        raise InputError(f"A finding is accepted or rejected, not {decision.status!r}.")
    if decision.grade and decision.grade not in GRADES:
        raise InputError(f"A Saurin grade is one of {', '.join(GRADES)}, not {decision.grade!r}.")
    for name, longest in LONGEST_TEXT.items():
        if len(getattr(decision, name)) > longest:
            raise InputError(f"A {name} holds at most {longest:,} characters. Shorten it.")
    if not decision.label.strip():
        raise InputError("A finding needs the name of a disease.")
    if decision.label == UNREADABLE or (decision.label == NORMAL and decision.status != REJECTED):
        raise InputError(f"'{decision.label}' is not a disease. Name one, or reject the finding.")
    if not 0 <= decision.first_frame <= decision.key_frame <= decision.last_frame:
        raise InputError("A finding's key frame must lie between its first and last frames.")
