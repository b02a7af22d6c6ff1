"""YOLO's label files: a line for each box or polygon, with its class's number."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from capsight.datasets.sample import Polygon, Sample, joined
from capsight.datasets.table import listed_faults
from capsight.errors import InputError

OVERHANG = 0.01  # of the frame, which YOLO's own trainers allow


def yolo_shapes(path: Path) -> Iterator[tuple[str, Polygon]]:
    """Each line's class, and its corners as fractions of the frame. A box has two."""
    try:
        for line in filter(str.strip, path.read_text(encoding="utf-8-sig").splitlines()):
            kind, *words = line.split()
            numbers = [float(word) for word in words]
            if len(numbers) < 4 or not all(-OVERHANG <= n <= 1 + OVERHANG for n in numbers):
                raise ValueError("too few numbers, or one is not a fraction of the frame")
            corners = tuple(zip(numbers[::2], numbers[1::2], strict=True))
            if len(corners) == 2:
                (x, y), (w, h) = corners
                corners = (x - w / 2, y - h / 2), (x + w / 2, y + h / 2)
                if min(w, h) < 1e-6:
                    raise ValueError("a box is empty")
            yield kind, corners
    except ValueError:
        raise InputError(
            f"{path} does not hold YOLO boxes. Each line must be: class, then the center's x and "
            "y, the width and the height, or else a polygon's corners, as fractions of the frame."
        ) from None


def labelled(frames: Sequence[Sample], names: Mapping[int, str]) -> list[Sample]:
    """Normal frames, given the labels and boxes of their `mask` files. All faults are raised."""
    labels = {text: name for number, name in names.items() for text in (f"{number}", f"{number}.0")}
    samples, faults = [], []
    for frame in frames:
        try:
            shapes = list(yolo_shapes(frame.mask)) if frame.mask else []
        except InputError as error:
            faults.append(str(error))
            continue
        if unknown := [kind for kind, _ in shapes if kind not in labels]:
            faults.append(f"{frame.mask}: the class {unknown[0]} has no name. Correct it.")
        else:
            findings = [replace(frame, label=labels[kind], boxes=(box,)) for kind, box in shapes]
            samples.append(joined(findings or [frame]))
    if faults:
        raise InputError(listed_faults("The set", faults))
    return samples
