"""Labelled frames."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from capsight.parallel import Result, in_order
from capsight.progress import Progress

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
    other_labels: tuple[str, ...] = ()  # further diseases that the frame shows
    video: str | None = None  # the name of the recording that it was taken from
    frame: int | None = None  # its place there, counted from 0
    row: int | None = field(default=None, compare=False)  # in its table, as a spreadsheet counts


def each_sample(
    work: Callable[[Sample], Result],
    samples: Sequence[Sample],
    stage: str,
    progress: Progress,
    workers: int | None = None,
) -> Iterator[Result]:
    for done, result in enumerate(in_order(work, samples, workers), 1):
        progress(stage, done, len(samples))
        yield result


def groups_by_label(samples: Iterable[Sample]) -> dict[str, set[str | None]]:
    groups = defaultdict(set)
    for sample in samples:
        groups[sample.label].add(sample.group)
    return groups
