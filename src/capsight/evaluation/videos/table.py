"""A table of truth for videos: ranges of frames, or single ones."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from capsight.datasets.label_table import NOTHING, SPREADSHEET_ERROR, WHOLE_NUMBER
from capsight.datasets.table import Fault, Row, read_rows, refuse_faults
from capsight.detector import NORMAL, UNREADABLE
from capsight.errors import InputError
from capsight.evaluation.videos.truth import UNKNOWN, WHOLE_VIDEO, Mark
from capsight.labels import plain, spelled_as

COLUMNS = {
    "video": ("video_name", "video_file", "video_id", "recording"),
    "first_frame": ("start_frame",),
    "last_frame": ("end_frame",),
    "frame": ("frame_number", "frame_index"),
    "label": ("truth", "class"),
    "lesion": ("lesion_id",),
    "patient": ("patient_id", "group"),
}
IN_THOUSANDS = re.compile(r"\d{1,3}([, '’]\d{3})+")
DOTTED = re.compile(r"[1-9]\d{0,2}\.000")  # 1.000 is one, or a thousand


def truth_rows(path: Path) -> list[Row]:
    return read_rows(path, ["video", "label"], COLUMNS)


def marks_of(path: Path, rows: Sequence[Row]) -> list[Mark]:
    labels = [NORMAL, UNKNOWN]
    spellings: dict[str, str] = {}

    @cache
    def label_of(text: str) -> str:
        if (label := spelled_as(plain(text), labels)) in NOTHING:
            raise InputError(f"the label is missing. Give the class (`{NORMAL}` for no lesion).")
        if label == UNREADABLE:
            raise InputError(f"`{UNREADABLE}` is not a class. Label such frames `{UNKNOWN}`.")
        labels.append(label)
        return label

    @cache
    def name_of(text: str) -> str | None:
        """P01 and p01 are one patient, and so are 7 and 7.0."""
        key = re.sub(r"^(\d+)[.,]0+$", r"\1", plain(text))
        return None if key in NOTHING else spellings.setdefault(key, text)

    marks: list[Mark] = []
    faults: list[Fault] = []
    for row in rows:
        try:
            _check(row)
            named = [label_of(text) for text in re.split("[;|]", row.cells["label"].strip(";| "))]
            first, last, is_range = _frames(row, named)
            lesion, patient = (name_of(row.cells.get(name, "")) for name in ("lesion", "patient"))
            if is_range and len(named) > 1:  # one lesion, for all its labels
                lesion = lesion or f"row {row.number}"
            marks += (
                Mark(row.cells["video"], first, last, label, is_range, lesion, patient, row.number)
                for label in named
            )
        except InputError as error:
            faults.append((row.number, str(error)))
    refuse_faults(path, faults)
    return marks


def _check(row: Row) -> None:
    if row.fault:
        raise InputError(row.fault)
    if not row.cells["video"].strip("./\\"):
        raise InputError("the video is empty. Name the recording's file in every row.")
    for column in COLUMNS:
        if SPREADSHEET_ERROR.fullmatch(text := row.cells.get(column, "")):
            raise InputError(f"the {column} is the spreadsheet error {text}. Correct it.")
        if re.search(r"[\0-\x1f]", text):
            raise InputError(f"the {column} {text!r} holds a control character. Retype it.")


def _frames(row: Row, labels: list[str]) -> tuple[int, int, bool]:
    first, last = _number(row, "first_frame"), _number(row, "last_frame")
    if first is not None and last is not None:
        if first > last:
            raise InputError(f"first_frame {first:,} is after last_frame {last:,}. Correct them.")
        return first, last, True
    if first is None and last is None:
        if (frame := _number(row, "frame")) is not None:
            return frame, frame, False
        if labels == [NORMAL]:
            return *WHOLE_VIDEO, True
    raise InputError(
        "give both `first_frame` and `last_frame`, or `frame`. Only a video that is "
        f"`{NORMAL}` throughout needs neither."
    )


def _number(row: Row, column: str) -> int | None:
    written = row.cells.get(column, "")
    if (text := plain(written)) in NOTHING:
        return None
    if IN_THOUSANDS.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    if WHOLE_NUMBER.fullmatch(text) and not DOTTED.fullmatch(text):
        number = float(text.replace(",", "."))
        if number >= 0 and number.is_integer():
            return int(number)
    raise InputError(f"{column} is `{written}`. Give a frame's number in digits, counted from 0.")
