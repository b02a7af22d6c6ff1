"""CrohnIPI: one table, whose labels are codes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from capsight.datasets.label_table import samples_of
from capsight.datasets.locating import Locator, child
from capsight.datasets.sample import Sample
from capsight.datasets.table import Row
from capsight.detector import NORMAL

SOURCE = "crohnipi"
LABELS = {
    **dict.fromkeys(("au", "u3-10", "u>10"), "ulcer"),
    **{"n": NORMAL, "e": "erythema", "o": "edema", "s": "stenosis"},
}


def from_table(table: Path, rows: Sequence[Row], own_classes: bool) -> list[Sample]:
    if table.stem.lower() != "crohnipi_description" or "label" not in rows[0].cells:
        return []
    locate = Locator(child(table.parent, "imgs", "images") or table.parent)
    labels = {"n": NORMAL} if own_classes else LABELS
    return [
        replace(s, path=locate(s.name), label=labels.get(s.label, s.label), source=SOURCE)
        for s in samples_of(table, rows)
    ]
