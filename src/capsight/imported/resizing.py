"""Resizing as Pillow and OpenCV do, straight into a model's planes.

Pillow's order and rounding are kept, since noise of half a level can move a score by 0.02.
"""

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.color_grid import Floats
from capsight.frames.resampling import Filter, filter_taps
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
    lines, done = np.empty((taps, 3, width), np.float32), 0  # the last rows, resized across
    for y in range(height):
        for row in range(max(done, first_rows[y]), first_rows[y] + taps):
            pixels, line = flat[top + row, 3 * left :], lines[row % taps]
            for x in range(width):
                red = green = blue = np.float32(0)
                for tap in range(column_taps):
                    # Unsigned, so that Numba leaves out its check for negative indexes.
                    weight, at = column_weights[x, tap], np.uint32(3 * (first_columns[x] + tap))
                    red += weight * np.float32(pixels[at])
                    green += weight * np.float32(pixels[at + np.uint32(1)])
                    blue += weight * np.float32(pixels[at + np.uint32(2)])
                line[0, x], line[1, x], line[2, x] = red, green, blue
            if round_twice:
                _round(line.reshape(-1), np.float32(1), np.float32(0))
        done = first_rows[y] + taps
        for color in range(3):
            sums = planes[color, target_top + y, target_left : target_left + width]
            sums[:] = 0
            for tap in range(taps):
                weight, part = row_weights[y, tap], lines[(first_rows[y] + tap) % taps, color]
                for x in range(width):
                    sums[x] += weight * part[x]
            _round(sums, to[0, color], to[1, color])


@compiled
def _round(levels: Floats, scale: np.float32, shift: np.float32) -> None:
    for x in range(len(levels)):
        level = np.floor(levels[x] + np.float32(0.5))
        levels[x] = min(max(level, np.float32(0)), np.float32(255)) * scale + shift
