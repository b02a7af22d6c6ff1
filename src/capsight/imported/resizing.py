"""Resizing as Pillow and OpenCV do, straight into a model's planes.

Pillow's order and rounding are kept, since noise of half a level can move a score by 0.02.
"""

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.color_grid import Floats
from capsight.frames.resampling import RGBX, Filter, filter_taps, resize_across
from capsight.frames.view import Image, read_only

Box = tuple[int, int, int, int]  # left, top, right and bottom, the last two exclusive


def resize(
    image: Image, source: Box, planes: Floats, target: Box, method: Filter, to: Floats
) -> None:
    """Fill a box of the planes from a box of the frame. `to` is each color's scale and shift."""
    columns, rows = (
        filter_taps(source[i + 2] - source[i], target[i + 2] - target[i], method) for i in (0, 1)
    )
    flat = read_only(image).reshape(len(image), -1)
    _resample(flat, *source[:2], *rows, *columns, method != "opencv", planes, *target[:2], to)


@compiled
def _resample(
    flat: Image,
    left: int,
    top: int,
    first_rows: NDArray[np.int64],
    row_weights: Floats,
    first_columns: NDArray[np.int64],
    column_weights: Floats,
    round_twice: bool,
    planes: Floats,
    target_left: int,
    target_top: int,
    to: Floats,
) -> None:
    (height, taps), (width, column_taps) = row_weights.shape, column_weights.shape
    levels = np.zeros(3 * (first_columns[-1] + column_taps) + 1, np.float32)
    sums = np.empty(width * len(RGBX), np.float32)
    lines, done = np.empty((taps, len(sums)), np.float32), 0  # the last rows, resized across
    for y in range(height):
        for row in range(max(done, first_rows[y]), first_rows[y] + taps):
            pixels, line = flat[top + row, 3 * left :], lines[row % taps]
            for i in range(len(levels) - 1):
                levels[i] = pixels[i]
            resize_across(levels, first_columns, column_weights, 0, width, line, np.float32(0))
            if round_twice:
                _round(line)
        done = first_rows[y] + taps
        sums[:] = 0
        for tap in range(taps):
            weight, line = row_weights[y, tap], lines[(first_rows[y] + tap) % taps]
            for i in range(len(sums)):
                sums[i] += weight * line[i]
        _round(sums)
        for color in range(3):
            out = planes[color, target_top + y, target_left:]
            scale, shift = to[0, color], to[1, color]
            for x in range(width):
                out[x] = sums[np.uint64(len(RGBX) * x + color)] * scale + shift


@compiled
def _round(levels: Floats) -> None:
    for x in range(len(levels)):
        level = np.floor(levels[x] + np.float32(0.5))
        levels[x] = min(max(level, np.float32(0)), np.float32(255))
