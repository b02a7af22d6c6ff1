"""Labelled frames."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from pathlib import Path

from capsight.detector import NORMAL
from capsight.labels import is_blood
from capsight.parallel import Result, in_order
from capsight.progress import Progress

Polygon = tuple[tuple[float, float], ...]  # (x, y) corners


@dataclass(frozen=True, slots=True)
class Sample:
    """A labelled frame, with the mask of `label`. What the dataset does not say is None."""

    path: Path
    name: str  # the path as the dataset writes it
    label: str
    group: str | None = None
    mask: Path | None = None  # an image, a file of boxes, or the table that gave `boxes`
    source: str | None = None
    fold: str | None = None
    boxes: tuple[Polygon, ...] = ()  # in pixels, or as `yolo_shapes` gives them if `mask` is YOLO's
    other_labels: tuple[str, ...] = ()  # further diseases that the frame shows
    video: str | None = None  # the name of the recording that it was taken from
    frame: int | None = None  # its place there, counted from 0
    row: int | None = field(default=None, compare=False)  # in its table, as a spreadsheet counts
    other_masks: tuple[tuple[Path | None, tuple[Polygon, ...]], ...] = ()  # of `other_labels`

    @property
    def labels(self) -> tuple[str, ...]:
        return self.label, *self.other_labels


def ranked(labels: Iterable[str]) -> tuple[str, ...]:
    """A frame's labels, each once and blood first. It is normal only if it has no other."""
    diseases = dict.fromkeys(label for label in labels if label != NORMAL)
    return tuple(sorted(diseases, key=lambda label: not is_blood(label))) or (NORMAL,)


def joined(findings: Sequence[Sample]) -> Sample:
    """One sample from those of a frame that have a label each. A label's boxes are put together."""
    labels, masks = ranked(s.label for s in findings), []
    for label in labels:
        same = [s for s in findings if s.label == label != NORMAL]
        mask = next((s.mask for s in same if s.mask), None)
        masks.append((mask, tuple(box for s in same for box in s.boxes)))
    return replace(
        findings[0],
        label=labels[0],
        mask=masks[0][0],
        boxes=masks[0][1],
        other_labels=labels[1:],
        other_masks=tuple(masks[1:]),
    )


def findings_of(sample: Sample) -> list[Sample]:
    """The frame once for each of its labels, with that label's mask."""
    if not sample.other_labels:
        return [sample]
    masks = chain([(sample.mask, sample.boxes)], sample.other_masks, repeat((None, ())))
    return [
        replace(sample, label=label, mask=mask, boxes=boxes, other_labels=(), other_masks=())
        for label, (mask, boxes) in zip(sample.labels, masks, strict=False)
    ]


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
