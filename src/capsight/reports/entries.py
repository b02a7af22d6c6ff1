"""One finding, as a report shows it."""

from dataclasses import dataclass

import numpy as np

from capsight.detector import UNREADABLE
from capsight.errors import InputError
from capsight.frames.drawing import outlined
from capsight.reports.notices import Facts, span
from capsight.study.decisions import GRADES, Decision
from capsight.study.landmarks import clock
from capsight.study.pictures import Pictures, to_jpeg
from capsight.study.table import Table

LONGEST_SIDE = 576  # pixels: some 300 to the inch at the size printed
NOT_GUT = "No picture: the frame is unreadable, so its burned-in text cannot be told from the gut."


@dataclass(frozen=True)
class Entry:
    finding: Decision
    title: str
    facts: Facts
    note: str
    pictures: list[tuple[bytes, str]]  # a JPEG and its caption: as recorded, then outlined
    box: tuple[int, int, int, int] | None  # around the outline: left, top, right, bottom


def place(table: Table, frame: int) -> str:
    known = frame < len(table.time_s) and not np.isnan(table.time_s[frame])
    return f"Frame {frame:,}" + (f" at {clock(table.time_s[frame])}" if known else "")


def entry(finding: Decision, table: Table, pictures: Pictures, details: bool) -> Entry:
    found, key = finding.proposal, finding.key_frame
    scanned = key < len(table.label)  # A rescan may not have come this far.
    alone = finding.first_frame == finding.last_frame
    run = "" if alone else f" ({span(finding.first_frame, finding.last_frame)})"
    facts = [
        ("Where", place(table, key) + run),
        ("File", table.source[key] if details and scanned else ""),
        ("Term", finding.term),
        ("Saurin", finding.grade and f"{finding.grade}, {GRADES[finding.grade]}"),
        ("Model", f"{found.label}, score {found.score:.2f}" if found else "added by the reader"),
    ]
    shown, box = [], None
    try:
        if not details and scanned and table.label[key] == UNREADABLE:
            raise InputError(NOT_GUT)
        recorded = pictures.frame(key)
        image = recorded if details else pictures.blanked(key)
        shown.append((to_jpeg(image, LONGEST_SIDE), f"Frame {key:,}"))
        # Of the frame as recorded, so that it is the outline that the reader saw on the page.
        if drawn := pictures.outline(finding, key, recorded):
            mask, author = drawn
            shown.append((to_jpeg(outlined(image, mask), LONGEST_SIDE), f"The {author}’s outline"))
            rows, columns = np.nonzero(mask)
            box = (int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1)
    except InputError as error:
        # Other messages may name the recording or the study's folder.
        facts.append(("Picture", NOT_GUT if str(error) == NOT_GUT else "It could not be read."))
    title = finding.label[0].upper() + finding.label[1:]
    return Entry(finding, title, [fact for fact in facts if fact[1]], finding.note, shown, box)
