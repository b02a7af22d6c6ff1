"""Folders and tables in the layouts that capsight recognizes."""

from collections.abc import Callable, Sequence
from pathlib import Path

from capsight.datasets.layouts import (
    capsule_vision,
    crohnipi,
    folders,
    galar,
    kvasir_capsule,
    kvasir_seg,
    wcebleedgen,
)
from capsight.datasets.layouts.capsule_vision import CHALLENGE_LABELS
from capsight.datasets.sample import Sample
from capsight.datasets.table import Row
from capsight.labels import letters

# Columns that tell a published table, so that they too may be spaced in any way.
PUBLISHED_COLUMNS = dict.fromkeys(("finding_category", *CHALLENGE_LABELS), ())
# By source, then by `letters`. Predictions for a set may be in its own class names.
OWN_NAMES = {
    layout.SOURCE: {letters(name): label for name, label in layout.LABELS.items()}
    for layout in (crohnipi, galar, kvasir_capsule, wcebleedgen)
}
OWN_NAMES[kvasir_capsule.SOURCE] |= {
    spelling: kvasir_capsule.LABELS[name] for spelling, name in kvasir_capsule.SPELLINGS.items()
}

# Each is told whether to keep the set's own classes, and returns nothing for another layout.
TABLES: tuple[Callable[[Path, Sequence[Row], bool], list[Sample]], ...] = (
    crohnipi.from_table,
    kvasir_capsule.from_table,
    capsule_vision.from_table,
)
FOLDERS: tuple[Callable[[Path, bool], list[Sample]], ...] = (
    wcebleedgen.from_folder,
    kvasir_seg.from_folder,
    kvasir_capsule.from_folder,
    capsule_vision.from_folder,
    folders.from_folder,
)


def is_class(name: str) -> bool:
    """Whether a name, by its `letters`, is one that a published set gives a class."""
    known = *OWN_NAMES[kvasir_capsule.SOURCE], *wcebleedgen.LABELS, *CHALLENGE_LABELS
    return name in map(letters, (*known, *CHALLENGE_LABELS.values()))
