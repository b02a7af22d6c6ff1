"""Capsule Vision 2024: its training and validation folders, and their tables."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from capsight.datasets.label_table import samples_of
from capsight.datasets.layouts.folders import class_frames
from capsight.datasets.locating import Locator, child, entries, video_of
from capsight.datasets.sample import Sample
from capsight.datasets.table import Row, refuse_faults
from capsight.labels import CAPSULE_VISION_CLASSES, SYNONYMS, plain

CHALLENGE_LABELS = {plain(n): SYNONYMS.get(plain(n), plain(n)) for n in CAPSULE_VISION_CLASSES}


def from_folder(root: Path, own_classes: bool) -> list[Sample]:
    """training/ and validation/, or one of them: a folder per class, then one per source."""
    samples = []
    for split in [p for name in ("training", "validation") if (p := child(root, name))] or [root]:
        folders = list(filter(Path.is_dir, entries(split)))
        names = {plain(folder.name) for folder in folders}
        if "angioectasia" not in names or not names <= set(CHALLENGE_LABELS):
            return []
        fold = "validation" if split != root and split.name.lower() == "validation" else None
        for folder in folders:
            for s in class_frames(root, folder, _label(folder.name, own_classes), fold=fold):
                source = None if s.path.parent == folder else s.path.parent.name
                samples.append(replace(s, source=source, group=video_of(s.path)))
    return samples


def from_table(table: Path, rows: Sequence[Row], own_classes: bool) -> list[Sample]:
    """The training and validation tables, which have a column of 0 and 1 for each class."""
    if "label" in rows[0].cells or not set(CHALLENGE_LABELS) <= set(rows[0].cells):
        return []
    marked = [[n for n in CHALLENGE_LABELS if row.cells[n] in ("1", "1.0")] for row in rows]
    pairs = list(zip(rows, marked, strict=True))
    refuse_faults(
        table, [(r.number, "mark exactly one class with 1.") for r, m in pairs if len(m) != 1]
    )
    rows = [Row(r.number, {**r.cells, "label": _label(m[0], own_classes)}) for r, m in pairs]
    above = Locator(table.absolute().parent.parent)  # Its paths begin with its own folder's name.
    return [
        s if s.path.exists() else replace(s, path=above(s.name)) for s in samples_of(table, rows)
    ]


def _label(name: str, own_classes: bool) -> str:
    return plain(name) if own_classes else CHALLENGE_LABELS[plain(name)]
