"""What every resizing shares: its filters, and the pass along a row."""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import add_vector, compiled

Floats = NDArray[np.float32]
Filter = Literal["bilinear", "bicubic", "opencv"]  # the first two are Pillow's

RGBX = (0,) * 4  # a pixel and one level more, which fill a vector


@lru_cache(256)
def filter_taps(length: int, size: int, method: Filter) -> tuple[NDArray[np.int64], Floats]:
    """Each output's first input, and the weights from there on."""
    stretch = 1 if method == "opencv" else max(length / size, 1)  # OpenCV does not smooth.
    reach = stretch * (2 if method == "bicubic" else 1)
    count = 1 if length == size else min(int(np.ceil(2 * reach)), length)
    centers = (np.arange(size) + 0.5) * length / size - 0.5
    first = np.clip(np.floor(centers - reach) + 1, 0, length - count) if count > 1 else centers
    first = first.round().clip(0, length - 1).astype(np.int64)
    x = np.abs(first[:, None] + np.arange(count) - centers[:, None]) / stretch
    weights = np.maximum(1 - x, 0)
    if method == "bicubic":
        weights = np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, (x < 2) * (1 - x) * (x - 2) ** 2 / 2)
    return first, (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@compiled
def resize_across(
    levels: Floats,
    first: NDArray[np.int64],
    weights: Floats,
    start: int,
    end: int,
    sums: Floats,
    offset: np.float32,
) -> None:
    """Fill pixels `start` to `end` of a flat RGBX row from a flat RGB row with one level spare."""
    sums[len(RGBX) * start : len(RGBX) * end] = offset
    for tap in range(weights.shape[1]):  # outermost, so that no sum waits for itself
        for x in range(np.uint64(start), np.uint64(end)):
            add_vector(sums, len(RGBX) * x, levels, 3 * (first[x] + tap), weights[x, tap], RGBX)
