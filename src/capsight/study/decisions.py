"""What a reader decided. Decisions are tied to frame numbers, so they outlive any model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from capsight.detector import NORMAL, THRESHOLD, UNREADABLE
from capsight.errors import InputError
from capsight.frames.view import Mask
from capsight.labels import LONGEST_LABEL
from capsight.study.findings import Finding
from capsight.study.folder import Study

if TYPE_CHECKING:
    from capsight.study.reading.reading import Reading

ACCEPTED = "accepted"
REJECTED = "rejected"
DISMISSED = "dismissed"  # passed over in the overview, on one picture: it teaches nothing
UNREVIEWED = "unreviewed"  # though it may already have a note or an outline

# Saurin's grades of a lesion's bleeding potential.
GRADES = {
    "P0": "no bleeding potential",
    "P1": "uncertain bleeding potential",
    "P2": "high bleeding potential",
}
LONGEST_TEXT = {"label": LONGEST_LABEL, "term": 80, "size": 40, "note": 5000}  # characters


@dataclass(frozen=True)
class Decision:
    """A run of frames, and what the reader says of it.

    `label` is the disease that was accepted or rejected. A frame that the reader called normal
    without a proposal is rejected, with the label `normal`.
    """

    id: str
    status: str
    label: str
    first_frame: int
    last_frame: int  # inclusive
    key_frame: int
    proposal: Finding | None = None  # the model's, as the reader saw it; None if she added it
    term: str = ""
    grade: str = ""
    note: str = ""
    seen: tuple[int, ...] = ()  # its frames that stood still on the screen before she decided
    outlines: Mapping[int, int] = field(default_factory=dict)  # frame: number in the journal
    corrected: tuple[int, ...] = ()  # frames whose outline she began from the model's
    merged: tuple[Finding, ...] = ()  # further proposals that she joined to it
    size: str = ""  # as she gives it, such as "5 mm"
    reader: str = ""  # who changed it last
    model: str = ""  # the fingerprint of the model whose scan she was reading

    @property
    def model_label(self) -> str | None:
        return self.proposal.label if self.proposal else None

    @property
    def proposals(self) -> tuple[Finding, ...]:
        return (self.proposal, *self.merged) if self.proposal else self.merged

    @property
    def annotated(self) -> bool:
        return bool(self.note or self.term or self.size or self.grade or self.outlines)

    @property
    def doubtful(self) -> bool:
        """Whether it is listed though the model labelled its key frame normal."""
        return self.proposal is not None and self.proposal.score < THRESHOLD

    @property
    def judged_frames(self) -> list[int]:
        """The frames that the decision is known to be true of.

        A lesion slips in and out of view, so to pause on a frame does not say that it shows one.
        """
        if self.status == ACCEPTED:
            return sorted({self.key_frame, *self.outlines})
        return [frame for frame in self.seen if self.holds(frame)] or [self.key_frame]

    def holds(self, frame: int) -> bool:
        return self.first_frame <= frame <= self.last_frame

    def check(self) -> None:
        if self.status not in (ACCEPTED, REJECTED, DISMISSED, UNREVIEWED):
            raise InputError(f"A finding is accepted or rejected, not {self.status!r}.")
        if self.grade and self.grade not in GRADES:
            raise InputError(f"A Saurin grade is one of {', '.join(GRADES)}, not {self.grade!r}.")
        for name, longest in LONGEST_TEXT.items():
            if len(getattr(self, name)) > longest:
                raise InputError(f"A {name} holds at most {longest:,} characters. Shorten it.")
        if not self.label.strip():
            raise InputError("A finding needs the name of a disease.")
        if self.label == UNREADABLE or (self.label == NORMAL and self.status != REJECTED):
            raise InputError(f"'{self.label}' is not a disease. Name one, or reject the finding.")
        if not 0 <= self.first_frame <= self.key_frame <= self.last_frame:
            raise InputError("A finding's key frame must lie between its first and last frames.")

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        parsed: dict[str, Any] = {
            "proposal": values["proposal"] and Finding(**values["proposal"]),
            "merged": tuple(Finding(**found) for found in values.get("merged", ())),
            "outlines": {int(frame): number for frame, number in values["outlines"].items()},
            **{name: tuple(values.get(name, ())) for name in ("seen", "corrected")},
        }
        return cls(**values | parsed)


def read_decisions(folder: Path) -> list[Decision]:
    """A study's accepted and rejected findings, in the order of their frames."""
    with _reading(folder) as reading:
        return [d for d in reading.decisions() if d.status in (ACCEPTED, REJECTED)]


def read_outlines(folder: Path, decision: Decision) -> dict[int, Mask]:
    """The outlines that the reader drew, by frame, at the frame's size."""
    with _reading(folder) as reading:
        return {frame: reading.drawn(decision, frame) for frame in decision.outlines}


def save_decision(
    folder: Path, decision: Decision, outlines: Mapping[int, Mask | None] | None = None
) -> None:
    """Write a decision, with any new outlines, in one step. None takes an outline away.

    It stands for the model's findings of its disease that lie wholly within its frames.
    """
    with _reading(folder) as reading, reading.changing() as change:
        if decision.status in (ACCEPTED, REJECTED) and not decision.proposals:
            same = (found for found in reading.proposals if found.label == decision.label)
            within = (
                f for f in same if decision.holds(f.first_frame) and decision.holds(f.last_frame)
            )
            decision = replace(decision, merged=tuple(within))
        change.put(change.outlined(decision, outlines or {}), f"Decided on {decision.label}")


def _reading(folder: Path) -> "Reading":
    from capsight.study.reading.reading import Reading  # It is built on the class above.

    return Reading(Study.open(folder))
