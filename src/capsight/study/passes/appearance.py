"""What frames look like, as vectors that the passes compare."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from capsight.frames.color_grid import BINS, CODES, SIDE, TONE_RANGE, Floats
from capsight.study.scan.descriptors import PATCHES, Descriptors
from capsight.study.table import Table

Frames = NDArray[np.intp]

BLOCK = 1024  # frames read at once
TONE_WEIGHTS = (1, 1, 0.2)  # lighting changes more than color does as the capsule moves
SAME_VIEW = 0.05  # between color layouts, when the capsule has hardly moved


def color_layouts(table: Table, frames: Frames) -> Floats:
    """The mean tone of each patch, scaled so that a distance is a root mean square.

    A distance means the same under every model, which one between features does not.
    """
    return _gathered(table, frames, _color_layouts)


def mean_features(table: Table, frames: Frames) -> Floats:
    """The detector's features, averaged over the view. It has no columns if there are none."""
    return _gathered(
        table, frames, lambda seen: seen["features"].mean(1, np.float32) * seen["step"][:, None]
    )


def blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, count, BLOCK))


def _gathered(table: Table, frames: Frames, vectors: Callable[[Descriptors], Floats]) -> Floats:
    """The column is mapped anew for each block, so that its pages do not stay in memory."""
    wanted, places = np.unique(frames, return_inverse=True)
    parts = np.split(wanted, np.flatnonzero(np.diff(wanted // BLOCK)) + 1)
    return np.concatenate([vectors(table.column("descriptor").take(p)) for p in parts])[places]


def _color_layouts(seen: Descriptors) -> Floats:
    size = SIDE // PATCHES
    cells = _packed_bins().take(seen["codes"], mode="clip").reshape(-1, size, SIDE)
    sums = np.einsum("pc->p", np.einsum("prc->pc", cells).reshape(-1, size))
    patches = sums.view(np.uint16).reshape(len(seen), PATCHES**2, 4).astype(np.float32)
    bins, inside = patches[..., :3], patches[..., 3:]
    mean = bins.sum(axis=1, keepdims=True) / np.maximum(inside.sum(axis=1, keepdims=True), 1)
    bins += mean * (size**2 - inside)  # A cell outside the view counts as the view's mean.
    scale = np.multiply(TONE_WEIGHTS, TONE_RANGE) / BINS / size**2 / PATCHES
    return (bins * scale.astype(np.float32)).reshape(len(seen), 3 * PATCHES**2)


@cache
def _packed_bins() -> NDArray[np.uint64]:
    """Each code's three bins and a count of 1 in one word, so that one sum adds all four."""
    fields = np.zeros((CODES, 4), np.uint16)
    fields[1:, :3], fields[1:, 3] = np.indices(BINS).reshape(3, -1).T, 1
    return fields.view(np.uint64).ravel()
