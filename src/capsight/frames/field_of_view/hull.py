"""The convex hull of what is known to be picture.

A picture is convex, so however little of it shows, the hull holds nothing from beyond its rim.
"""

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.field_of_view.layout import BORDER_LEVEL
from capsight.frames.field_of_view.texture import DARK_WARMTH, shares, spread
from capsight.frames.view import Image, Mask, span_box

SAMPLES = 144  # across a view
THICK = 9  # samples; the strokes of letters are thinner
INK_LEVEL = 80

_ANGLES = (np.arange(64) + 1e-6) * 2 * np.pi / 64  # never quite upright, to divide by the cosine
_X, _Y = np.cos(_ANGLES), np.sin(_ANGLES)


@compiled
def hull(known: Mask, step: int, height: int, width: int) -> NDArray[np.int32]:
    """The spans around the known samples of a grid that starts at the frame's corner."""
    reach, top, bottom = np.full(len(_X), -np.inf), height, -1
    for row in range(len(known)):
        first, last = known.shape[1], -1
        for column in range(known.shape[1]):
            if known[row, column]:
                first, last = min(first, column), column
        if last >= 0:
            top, bottom = min(top, row * step), row * step
            for i in range(len(_X)):
                reach[i] = max(reach[i], step * (max(first * _X[i], last * _X[i]) + row * _Y[i]))
    spans = np.zeros((height, 2), np.int32)
    for y in range(top, bottom + 1):
        left, right = -np.inf, np.inf
        for i in range(len(_X)):
            limit = (reach[i] + 0.5 - y * _Y[i]) / _X[i] + 1
            left, right = (max(left, limit), right) if _X[i] < 0 else (left, min(right, limit))
        spans[y, 0], spans[y, 1] = min(max(left, 0), width), min(max(right, 0), width)
    return spans


@compiled
def without_border(image: Image, spans: NDArray[np.int32]) -> NDArray[np.int32]:
    """A view less the border that it takes in when a picture is too dark to show its rim."""
    height, width = image.shape[0], image.shape[1]
    left, _, right, _ = span_box(spans, width)
    step = max((right - left) // SAMPLES, 1)
    shape = -(-height // step), -(-width // step)
    dark, bright = np.empty(shape, np.bool_), np.empty(shape, np.bool_)
    lit = np.empty(shape, np.bool_)
    for row in range(shape[0]):
        for column in range(shape[1]):
            y, x = row * step, column * step
            level = max(image[y, x, 0], image[y, x, 1], image[y, x, 2])
            inside, warm = spans[y, 0] <= x < spans[y, 1], level - image[y, x, 2] >= DARK_WARMTH
            dark[row, column] = inside and level <= BORDER_LEVEL
            bright[row, column] = level > INK_LEVEL
            lit[row, column] = inside and (level > BORDER_LEVEL or warm)
    if not dark.any():
        return spans
    lit &= ~spread(spread(bright & spread(dark)))  # less the ink
    kept = hull(lit & (shares(shares(lit, THICK) > 0.95, THICK) > 0), step, height, width)
    for y in range(height):
        for side in range(2):
            kept[y, side] = min(max(kept[y, side], spans[y, 0]), spans[y, 1])
    return kept
