"""One finding, as a report shows it."""

from dataclasses import dataclass

import PIL.Image

from capsight.errors import InputError
from capsight.frames.drawing import outlined
from capsight.reports.notices import Facts, span
from capsight.study.decisions import GRADES, UNREVIEWED, Decision
from capsight.study.reading.capsule_time import CapsuleTime
from capsight.study.reading.pictures import to_jpeg
from capsight.study.reading.reading import AUTHORS, Reading
from capsight.study.reading.state import ReadingState

LONGEST_SIDE = 576  # pixels: some 300 to the inch at the size printed
DEMOTED = "Moved down: it looks like findings that readers rejected."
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
    boxes: dict[int, tuple[int, int, int, int]]  # by frame, around its outline


def place(time: CapsuleTime, frame: int) -> str:
    return f"Frame {frame:,}" + (f" at {time.at(frame)}" if time.at(frame) else "")


def entry(finding: Decision, reading: Reading, state: ReadingState, details: bool) -> Entry:
    table, found, key = reading.table, finding.proposal, finding.key_frame
    scanned = key < len(table)  # A scan that began again may not have come this far.
    doubt = " (doubtful)" if finding.doubtful else ""
    alone = finding.first_frame == finding.last_frame
    run = "" if alone else f" ({span(finding.first_frame, finding.last_frame)})"
    facts = [
        ("Where", place(state.time, key) + run),
        ("Organ", state.location(key) if state.landmarks or finding.status != UNREVIEWED else ""),
        ("Size", finding.size),
        ("File", table.source[key] if details and scanned else ""),
        ("Term", finding.term),
        ("Saurin", finding.grade and f"{finding.grade}, {GRADES[finding.grade]}"),
        (
            "Model",
            f"{found.label}, score {found.score:.2f}{doubt}" if found else "added by the reader",
        ),
        ("Rank", DEMOTED if found and found.demoted and finding.status == UNREVIEWED else ""),
    ]
    shown: list[tuple[bytes, str]] = []
    boxes = {}
    for frame in dict.fromkeys([key, *sorted(finding.outlines)]):
        if not details and frame < len(table) and table.unreadable[frame]:
            facts.append(NOT_GUT)
            continue
        lacking = NO_PICTURE
        try:
            image = reading.pictures.frame(frame) if details else reading.pictures.blanked(frame)
            shown.append((to_jpeg(image, LONGEST_SIDE), f"Frame {frame:,}"))
            lacking = NO_OUTLINE
            if outline := reading.outline(finding, frame):
                marked = to_jpeg(outlined(image, outline.mask), LONGEST_SIDE)
                shown.append((marked, AUTHORS[outline.author]))
                if box := PIL.Image.fromarray(outline.mask).getbbox():
                    boxes[frame] = box
        except InputError:  # Its message may name the recording or the study's folder.
            facts.append(lacking)
    title = finding.label[0].upper() + finding.label[1:]
    stated = list(dict.fromkeys(fact for fact in facts if fact[1]))
    return Entry(finding, title, stated, finding.note, shown, boxes)
