"""The distinct colors of a view, and how often each occurs."""

import threading

import numpy as np
from numpy import uint64 as unsigned  # an index that Numba need not check for a minus sign
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.field_of_view import read_only
from capsight.frames.view import Image, View

COLORS = 1 << 24
Keys = NDArray[np.uint32]  # red << 16 | green << 8 | blue

_scratch = threading.local()


def palette(image: Image, view: View) -> tuple[Keys, NDArray[np.uint16]]:
    """Colors and their counts. A color is listed once more for every 256 of its pixels."""
    if image.shape != (len(view.spans), view.width, 3):
        raise ValueError("the view belongs to a frame of another size")
    if not hasattr(_scratch, "tally"):
        _scratch.tally = np.zeros(COLORS, np.uint8)
    keys = np.empty(image.size // 3 + 1, np.uint32)
    counts = _count(read_only(image).reshape(len(image), -1), view.spans, _scratch.tally, keys)
    return keys[: len(counts)], counts


def to_keys(pixels: NDArray[np.uint8]) -> Keys:
    red, green, blue = np.moveaxis(pixels, -1, 0).astype(np.uint32)
    return red << 16 | green << 8 | blue


def to_pixels(keys: Keys) -> NDArray[np.uint8]:
    return np.stack([keys >> 16, keys >> 8, keys], axis=-1).astype(np.uint8)


@compiled
def _count(
    rows: NDArray[np.uint8], spans: NDArray[np.int32], tally: NDArray[np.uint8], keys: Keys
) -> NDArray[np.uint16]:
    """One byte a color keeps the tally in the processor's cache. It is all zeros afterwards."""
    listed = unsigned(0)
    line, before = np.empty(rows.shape[1] // 3, np.uint32), np.empty(rows.shape[1] // 3, np.uint8)
    for y in range(len(rows)):
        row = rows[y, 3 * spans[y, 0] : 3 * spans[y, 1]]
        width = len(row) // 3
        for x in range(width):
            line[x] = np.uint32(row[3 * x]) << 16 | np.uint32(row[3 * x + 1]) << 8 | row[3 * x + 2]
        # Kept as two loops: in one, each store's address would wait on a load from the tally.
        for x in range(width):
            before[x] = seen = tally[line[x]]
            tally[line[x]] = seen + 1
        for x in range(width):
            keys[listed] = line[x]
            listed += unsigned(before[x] == 0)
    counts = np.empty(listed, np.uint16)
    for i in range(len(counts)):
        counts[i] = ((tally[keys[i]] - 1) & 255) + 1  # a byte that wrapped to 0 counted 256
        tally[keys[i]] = 0
    return counts
