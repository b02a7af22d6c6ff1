"""The square that the network sees: a view, resized, with everything outside it black."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled, compiled_brief
from capsight.frames.resampling import RGBX, filter_taps, resize_across
from capsight.frames.view import Image, View, read_only

Floats = NDArray[np.float32]

RIM = 0.01  # of the side: the view's edge, which codecs smear, is left out


@cache
def circle(size: int) -> View:
    """The part of a square that every camera's field of view covers."""
    rise = np.arange(size) + 0.5 - size / 2
    half = np.sqrt(np.maximum(((0.5 - RIM) * size) ** 2 - rise**2, 0))
    first = np.ceil(size / 2 - half - 0.5)
    return View(np.stack([first, size - first], axis=1).astype(np.int32), size)


def square_view(view: View, size: int) -> View:
    """The view without its rim, once its box is a square of this size."""
    return View(_square_spans(view.spans, *view.box, size), size)


def square(image: Image, view: View, inside: View) -> Image:
    """The view's box as a square, filled only where `inside` covers it."""
    left, top, right, bottom = view.box
    size = inside.width
    rows, columns = (filter_taps(side, size, "bilinear") for side in (bottom - top, right - left))
    picture = np.zeros((size, size, 3), np.uint8)
    _resample(read_only(image), left, top, right, *rows, *columns, inside.spans, picture)
    return picture


def upright(picture: Image, turns: int = 0, mirrored: bool = False) -> tuple[Floats, int]:
    """The square with its brighter side at the top and then turned on, and the `np.rot90` turns.

    A capsule has no up. Turning every square this way makes a prediction the same however the
    frame was turned, at no cost. In memory the colors lie in planes, as a network takes them.
    """
    planes, turns = _upright_planes(picture, circle(len(picture)).spans, turns, mirrored)
    return planes.transpose(1, 2, 0), turns


@compiled
def _resample(
    image: Image,
    left: int,
    top: int,
    right: int,
    first_rows: NDArray[np.int64],
    row_weights: NDArray[np.float32],
    first_columns: NDArray[np.int64],
    column_weights: NDArray[np.float32],
    spans: NDArray[np.int32],
    picture: Image,
) -> None:
    flat = image.reshape(image.shape[0], -1)
    line = np.zeros(3 * (right - left) + 1, np.float32)
    sums = np.empty((len(picture), len(RGBX)), np.float32)
    flat_sums = sums.reshape(-1)
    for y in range(len(picture)):
        if spans[y, 0] >= spans[y, 1]:
            continue
        start = 3 * first_columns[spans[y, 0]]
        end = 3 * (first_columns[spans[y, 1] - 1] + column_weights.shape[1])
        needed = line[start:end]
        needed[:] = 0
        for tap in range(row_weights.shape[1]):
            weight, row = row_weights[y, tap], flat[top + first_rows[y] + tap, 3 * left + start :]
            for i in range(len(needed)):
                needed[i] += weight * np.float32(row[i])
        first, last = spans[y, 0], spans[y, 1]
        resize_across(line, first_columns, column_weights, first, last, flat_sums, np.float32(0.5))
        for x in range(np.uint64(first), np.uint64(last)):
            for channel in range(3):
                picture[y, x, channel] = sums[x, channel]


@compiled_brief
def _square_spans(
    spans: NDArray[np.int32], left: int, top: int, right: int, bottom: int, size: int
) -> NDArray[np.int32]:
    inner = np.empty((size, 2), np.int32)
    for y in range(size):
        center, start, end = (y + 0.5) / size, -np.inf, np.inf
        for rim in (-RIM, RIM):
            row = min(max(top + int(np.floor((center + rim) * (bottom - top))), top), bottom - 1)
            start = max(start, (spans[row, 0] - left) / (right - left))
            end = min(end, (spans[row, 1] - left) / (right - left))
        first = min(max(np.rint((start + RIM) * size), 0), size)
        last = min(max(np.rint((end - RIM) * size), first), size)
        inner[y, 0], inner[y, 1] = first, last if abs(center - 0.5) < 0.5 - RIM else first
    return inner


@compiled
def _upright_planes(
    picture: Image, spans: NDArray[np.int32], turns: int, mirrored: bool
) -> tuple[Floats, int]:
    size, down, right = len(picture), 0, 0
    for y in range(size):
        for x in range(spans[y, 0], spans[y, 1]):
            green = int(picture[y, np.uint32(x), 1])
            down += green * (2 * y + 1 - size)
            right += green * (2 * x + 1 - size)
    sides = -down, right, down, -right
    turns = (turns + sides.index(max(sides))) % 4
    # Where the turned square's corner lies among the pixels, and its steps down and across.
    corner = (0, size - 1, size * size - 1, size * size - size)[turns]
    step_down, step = ((size, 1), (-1, size), (-size, -1), (1, -size))[turns]
    planes, pixels = np.empty((3, size, size), np.float32), picture.reshape(-1, 3)
    for y in range(size):
        start = corner + step_down * (size - 1 - y if mirrored else y)
        for x in range(size):
            for channel in range(3):
                planes[channel, y, x] = pixels[np.uint32(start + step * x), channel]
    return planes, turns
