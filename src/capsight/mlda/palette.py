"""The distinct colors of a view, and how often each occurs."""

import threading
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy import uint64 as unsigned  # an index that Numba need not check for a minus sign
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.view import Image, View, read_only

COLORS = 1 << 24
Keys = NDArray[np.uint32]  # one number below COLORS for each color
SKEW = 23  # keeps similar hues off the same sets of the cache

_scratch = threading.local()


def palette(image: Image, view: View) -> tuple[Keys, NDArray[np.uint16]]:
    """Colors and their counts. A color is listed once more for every 256 of its pixels."""
    if image.shape != (len(view.spans), view.width, 3):
        raise ValueError("the view belongs to a frame of another size")
    if not hasattr(_scratch, "tally"):
        _scratch.tally = np.zeros(COLORS, np.uint8)
    return _count(read_only(image).reshape(len(image), -1), view.spans, _scratch.tally)


def to_keys(pixels: NDArray[np.uint8]) -> Keys:
    return _key(*np.moveaxis(pixels, -1, 0).astype(np.uint32))


def to_pixels(keys: Keys) -> NDArray[np.uint8]:
    green, redness = keys & 255, keys >> 16
    blue = (keys >> 8) + green - SKEW * redness
    return np.stack([green + redness, green, blue], axis=-1).astype(np.uint8)


@register_jitable
def _key(red: Any, green: Any, blue: Any) -> Any:
    """Shades of one hue lie side by side, so a frame's colors share few cache lines."""
    redness = (red - green) & 255
    return redness << 16 | ((blue - green + SKEW * redness) & 255) << 8 | green


@compiled
def _count(
    rows: NDArray[np.uint8], spans: NDArray[np.int32], tally: NDArray[np.uint8]
) -> tuple[Keys, NDArray[np.uint16]]:
    """One byte a color keeps the tally in the processor's cache. It is all zeros afterwards."""
    listed, keys = unsigned(0), np.empty(rows.size // 3 + 1, np.uint32)
    line = np.empty(rows.shape[1] // 3, np.uint32)
    for y in range(len(rows)):
        row = rows[y, 3 * spans[y, 0] : 3 * spans[y, 1]]
        width = len(row) // 3
        for x in range(width):
            line[x] = _key(np.int32(row[3 * x]), np.int32(row[3 * x + 1]), np.int32(row[3 * x + 2]))
        # Neighbors often share a color and would wait on each other, so four quarters take turns.
        quarter = (width + 3) // 4
        for x in range(quarter):
            for turn in range(4):
                at = unsigned(x + turn * quarter)
                if at < unsigned(width):
                    key = line[at]
                    before = tally[key]
                    tally[key] = before + 1
                    keys[listed] = key
                    listed += unsigned(before == 0)
    counts = np.empty(listed, np.uint16)
    for i in range(len(counts)):
        counts[i] = ((tally[keys[i]] - 1) & 255) + 1  # a byte that wrapped to 0 counted 256
        tally[keys[i]] = 0
    return keys[:listed].copy(), counts
