"""Turning what the reader did on the page into one recorded change."""

import unicodedata
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, NonNegativeInt

from capsight.detector import NORMAL, UNREADABLE
from capsight.errors import InputError
from capsight.frames.view import Mask
from capsight.review.desk import Desk
from capsight.study.decisions import (
    KIND,
    UNREVIEWED,
    Decision,
    record_decision,
    stored_decisions,
)
from capsight.study.journal import open_journal

FRAME_FIELDS = ("first_frame", "last_frame", "key_frame")


class Outline(BaseModel):
    frame: int
    runs: list[NonNegativeInt]  # lengths of runs of pixels, row by row: outside, inside, ...


class Edit(BaseModel):
    """Only what changed is sent, so that a second tab cannot put back what it has not seen."""

    model_config = ConfigDict(extra="forbid", str_max_length=100_000)

    id: str
    new_at: int | None = None  # the frame of a finding that the reader is adding
    status: Literal["accepted", "rejected"] | None = None
    label: str | None = None
    term: str | None = None
    grade: str | None = None
    note: str | None = None
    note_was: str = ""
    first_frame: int | None = None
    last_frame: int | None = None
    key_frame: int | None = None
    seen: list[int] = []
    outline: Outline | None = None


def apply_edit(desk: Desk, edit: Edit) -> None:
    named = {*FRAME_FIELDS, "status", "label", "term", "grade", "note"}
    changes = edit.model_dump(include=named, exclude_none=True)
    frames = [changes[name] for name in FRAME_FIELDS if name in changes]
    frames += [] if edit.new_at is None else [edit.new_at]
    frames += [edit.outline.frame] if edit.outline else []
    for frame in frames:
        desk.check_frame(frame)
    outlines = {edit.outline.frame: _drawn(desk, edit.outline)} if edit.outline else {}

    with open_journal(desk.study.path, write=True) as journal:
        stored = stored_decisions(journal)
        before = stored.get(edit.id) or desk.findings.get(edit.id) or _added(edit)
        if edit.label is not None:
            changes["label"] = _spelled(edit.label, desk, {d.label for d in stored.values()})
        if edit.note is not None and before.note not in ("", edit.note_was, edit.note):
            changes["note"] = f"{before.note}\n{edit.note}".strip()  # another tab wrote one too
        after = _holding(replace(before, **changes), frames)
        seen = {f for f in edit.seen if after.first_frame <= f <= after.last_frame}
        after = replace(after, seen=tuple(sorted(seen.union(before.seen))))
        if after != before or outlines:
            record_decision(journal, after, outlines, _summary(before, after))
    desk.pictures.keep(after.key_frame)


def withdraw(desk: Desk, name: str) -> None:
    """Take away all that the reader said of a finding."""
    with open_journal(desk.study.path, write=True) as journal:
        if decision := stored_decisions(journal).get(name):
            journal.record(KIND, name, None, f"Cleared {_place(decision)}")


def to_runs(mask: Mask) -> list[int]:
    edges = np.flatnonzero(np.diff(mask.ravel(), prepend=False))
    return np.diff(edges, prepend=0, append=mask.size).tolist()


def from_runs(runs: list[int], shape: tuple[int, ...]) -> Mask:
    if sum(runs) != shape[0] * shape[1]:
        raise InputError("The outline is not of the frame's size. Reload the page and redraw it.")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(shape[:2])


def _drawn(desk: Desk, outline: Outline) -> Mask | None:
    mask = from_runs(outline.runs, desk.pictures.frame(outline.frame).shape)
    return mask if mask.any() else None


def _added(edit: Edit) -> Decision:
    if edit.new_at is None:
        raise InputError("That finding was removed in another tab, or by a new scan. Add it again.")
    return Decision(edit.id, UNREVIEWED, "", edit.new_at, edit.new_at, edit.new_at)


def _holding(decision: Decision, frames: list[int]) -> Decision:
    """Stretch a run over the frames just named, and keep its key frame inside it."""
    first, last = min([decision.first_frame, *frames]), max([decision.last_frame, *frames])
    key = min(max(decision.key_frame, first), last)
    return replace(decision, first_frame=first, last_frame=last, key_frame=key)


def _spelled(typed: str, desk: Desk, used: set[str]) -> str:
    """'Ulcer ' is the ulcer that the model already has, not a new disease."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    known = (NORMAL, UNREADABLE, *desk.study.diseases, *sorted(used))
    return next((label for label in known if label.casefold() == name.casefold()), name.lower())


def _place(decision: Decision) -> str:
    return f"{decision.label} at frame {decision.key_frame:,}"


def _summary(before: Decision, after: Decision) -> str:
    if after.label == NORMAL and not before.label:
        return f"Marked frame {after.key_frame:,} normal"
    actions = (
        (not before.label, "Added"),
        (after.label != before.label, "Relabeled as"),
        (after.status != before.status, after.status.capitalize()),
        (after.term != before.term, "Term for"),
        (after.grade != before.grade, "Grade for"),
        (after.note != before.note, "Note on"),
        (True, "Corrected"),
    )
    return f"{next(words for done, words in actions if done)} {_place(after)}"
