"""One labelled frame."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sample:
    """A row of a dataset. What the dataset does not say is None."""

    path: Path
    name: str  # the path as the dataset writes it
    label: str
    group: str | None = None
    mask: Path | None = None
    source: str | None = None
    fold: str | None = None
