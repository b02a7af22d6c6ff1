"""One labelled frame."""

from dataclasses import dataclass, field
from pathlib import Path

Polygon = tuple[tuple[float, float], ...]  # (x, y) corners, in pixels


@dataclass(frozen=True)
class Sample:
    """A row of a dataset. What the dataset does not say is None."""

    path: Path
    name: str  # the path as the dataset writes it
    label: str
    group: str | None = None
    mask: Path | None = None  # an image, a file of boxes, or the table that gave `boxes`
    source: str | None = None
    fold: str | None = None
    boxes: tuple[Polygon, ...] = ()
    row: int | None = field(default=None, compare=False)  # in its table, as a spreadsheet counts
