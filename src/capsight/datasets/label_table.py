"""capsight's own dataset table: path, label, group, mask, source and fold."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from capsight.datasets.locating import Locator, video_of
from capsight.datasets.sample import Sample, joined
from capsight.datasets.table import Fault, Row
from capsight.detector import NORMAL
from capsight.labels import plain

COLUMNS = {
    "path": ("image_path", "file_path", "filename", "frame name", "image", "file"),
    "label": ("truth", "class_label", "finding_class", "class"),
    "group": ("patient", "patient_id", "video", "video_id"),
    "mask": ("mask_path",),
    "source": ("dataset",),
    "fold": (),
}
NOTHING = ("", "na", "n/a", "nan", "null", "none", "-")  # how R, pandas and people leave a gap
SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)")
WHOLE_NUMBER = re.compile(r"-?\d{1,15}([.,]0*|(\.\d*)?e[+-]?\d\d?)?")


def frames_of(table: Path, rows: Sequence[Row]) -> list[Sample]:
    """The rows' samples, with a frame's several diseases in one. Rows that disagree stay apart."""
    findings = [
        replace(sample, label=label) if label != sample.label else sample
        for sample in samples_of(table, rows)
        for label in list(filter(None, re.split(r" ?[;|] ?", sample.label))) or [""]
    ]
    frames = defaultdict(list)
    for finding in findings:
        frames[finding.path].append(finding)
    several = {path: _agreed(same) for path, same in frames.items() if len(same) > 1}
    return [
        several.get(s.path) or s
        for s in findings
        if not several.get(s.path) or s is frames[s.path][0]
    ]


def _agreed(findings: Sequence[Sample]) -> Sample | None:
    """The frame with all its diseases, if it has several, and one group and fold."""
    labels = {s.label for s in findings}
    groups, folds = ({getattr(s, name) for s in findings} - {None} for name in ("group", "fold"))
    if len(labels) == 1 or labels & {NORMAL, *NOTHING} or len(groups) > 1 or len(folds) > 1:
        return None
    return replace(joined(findings), group=min(groups, default=None), fold=min(folds, default=None))


def samples_of(table: Path, rows: Sequence[Row]) -> list[Sample]:
    locate = Locator(table.parent)
    spellings: dict[tuple[str, str], str] = {}

    def name(row: Row, column: str) -> str | None:
        """P01 and p01 are one patient, and so are 7 and 7.0."""
        text = row.cells.get(column, "")
        key = plain(text).rstrip(".")
        if key in NOTHING:
            return None
        if WHOLE_NUMBER.fullmatch(key) and (column == "fold" or "e" not in key):
            key = f"{float(key.replace(',', '.')):.15g}"
            text = text if text.isdigit() else key
        return spellings.setdefault((column, key), key if column == "fold" else text)

    samples = []
    for row in rows:
        path = locate(row.cells["path"])
        mask = row.cells.get("mask", "")
        samples.append(
            Sample(
                path=path,
                name=row.cells["path"],
                label=plain(row.cells["label"]),
                group=name(row, "group") or video_of(path),
                mask=None if plain(mask) in NOTHING else locate(mask),
                source=name(row, "source"),
                fold=name(row, "fold"),
                row=row.number,
            )
        )
    return samples


def cell_faults(rows: Sequence[Row]) -> Iterator[Fault]:
    for row in rows:
        if row.fault:
            yield row.number, row.fault
        if not row.cells["path"]:
            yield row.number, "the path is empty. Name the frame, or delete the row."
        for column in COLUMNS:
            text = row.cells.get(column, "")
            if SPREADSHEET_ERROR.fullmatch(text):
                yield row.number, f"the {column} is the spreadsheet error {text}. Correct it."
            elif not text.isprintable() and "Cc" in map(unicodedata.category, text):
                yield row.number, f"the {column} {text!r} holds a control character. Retype it."
