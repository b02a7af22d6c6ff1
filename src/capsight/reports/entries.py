"""One finding, as a report shows it."""

from dataclasses import dataclass

import numpy as np
import PIL.Image

from capsight.detector import UNREADABLE
from capsight.errors import InputError
from capsight.frames.drawing import outlined
from capsight.reports.notices import Facts, span
from capsight.study.decisions import GRADES, Decision
from capsight.study.landmarks import clock
from capsight.study.pictures import Pictures, to_jpeg
from capsight.study.table import Table

LONGEST_SIDE = 576  # pixels: some 300 to the inch at the size printed
NOT_GUT = ("Picture", "Left out: in an unreadable frame, burned-in text cannot be blanked.")
NO_PICTURE = ("Picture", "None: the frame is damaged, or the recording has moved.")
NO_OUTLINE = ("Outline", "None: the study’s copy of the model cannot be read.")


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
    shown: list[tuple[bytes, str]] = []
    box = None
    if not details and scanned and table.label[key] == UNREADABLE:
        facts.append(NOT_GUT)
    else:
        try:
            recorded = pictures.frame(key)
            image = recorded if details else pictures.blanked(key)
            shown.append((to_jpeg(image, LONGEST_SIDE), f"Frame {key:,}"))
            # Of the frame as recorded, so that it is the outline that the reader saw on the page.
            if drawn := pictures.outline(finding, key, recorded):
                mask, author = drawn
                marked = to_jpeg(outlined(image, mask), LONGEST_SIDE)
                shown.append((marked, f"The {author}’s outline"))
                box = PIL.Image.fromarray(mask).getbbox()
        except InputError:  # Its message may name the recording or the study's folder.
            facts.append(NO_OUTLINE if shown else NO_PICTURE)
    title = finding.label[0].upper() + finding.label[1:]
    return Entry(finding, title, [fact for fact in facts if fact[1]], finding.note, shown, box)
