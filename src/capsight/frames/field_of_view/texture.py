"""Which parts of a screen are drawn and which are photographed, on a grid of samples."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.field_of_view.layout import BORDER_LEVEL
from capsight.frames.view import Image, Mask

SAMPLES = 240  # along the shorter side
MAX_SAMPLES = 960  # along the longer side
RUN_TOLERANCE = 1  # levels that compression adds to a line of one color
DARK_WARMTH = 2  # more red than blue: the dimmest gut has it, and a border does not
SHARP = 48  # levels between neighbors: the edge of a letter
EDGE = 8  # levels by which a step must stand out from the steps beside it
SEAM = 1.25  # an edge that is stronger than those between compressed blocks
STRAIGHT = 0.5  # the share of a line that an edge follows, as no fold of the gut does

Planes = NDArray[np.uint8]  # (3, rows, columns)


class Texture(NamedTuple):
    step: int  # pixels between samples
    drawn: Mask  # black, or of one color across or down, like a panel, a gradient or a color bar
    lit: Mask  # brighter than a border
    warm: Mask  # of the gut's color and not drawn, or of blood's, which may be as flat as a panel
    gut: Mask  # warm and softly shaded, as letters and froth are not
    # (2, rows + 1, columns + 1): left of each sample, and above it. 1 or more is a clear edge.
    edges: NDArray[np.float32]

    def lines(self, left: int, top: int, right: int, bottom: int) -> list[NDArray[np.intp]]:
        """The columns, and the rows, at which a straight edge crosses a box."""
        left, top, margin = max(left, 0), max(top, 0), max((right - left) // 40, 3)
        edges = self.edges[:, top:bottom, left:right]
        found = []
        for axis, start in enumerate((left, top)):
            share = (edges[axis] > SEAM).mean(axis)[margin:-margin]
            found.append(start + margin + np.flatnonzero(share[1:] + share[:-1] > STRAIGHT))
        return found


def texture(image: Image) -> Texture:
    height, width = image.shape[:2]
    step = max(round(min(height, width) / SAMPLES), max(height, width) // MAX_SAMPLES, 1)
    planes = np.ascontiguousarray(image[::step, ::step].transpose(2, 0, 1))
    turned = np.ascontiguousarray(planes.swapaxes(1, 2))
    # Only a drawing has 16 samples of one color, but so has a compressed block of 16 pixels.
    run = 16 if step > 1 else 32
    drawn = _runs(planes, run) | _runs(turned, run).T
    down, across = _steps(planes), _steps(turned)
    red, green, blue = planes.astype(np.int16)
    dark = planes.max(axis=0) <= BORDER_LEVEL
    drawn = np.where(dark, red < blue + DARK_WARMTH, drawn)
    contrast = np.maximum(np.maximum(down[1:], down[:-1]), np.maximum(across[1:], across[:-1]).T)
    warm = ~drawn & (red > blue + 3) & (4 * red > 3 * green)
    gut = warm & spread(contrast > 0) & ~spread(contrast > SHARP)
    blood = red > 2 * np.maximum(green, blue) + 6
    edges = np.zeros((2, len(down), len(across)), np.float32)
    edges[0, :-1], edges[1, :, :-1] = _edges(across).T, _edges(down)
    return Texture(step, drawn, ~dark, warm | blood, gut, edges)


@compiled
def spread(mask: Mask) -> Mask:
    """The mask, and the eight neighbors of each of its samples."""
    rows, columns = mask.shape
    grown, line = np.empty((rows, columns), np.bool_), np.zeros(columns + 2, np.bool_)
    for y in range(rows):
        above, here, below = mask[max(y - 1, 0)], mask[y], mask[min(y + 1, rows - 1)]
        for x in range(columns):
            line[x + 1] = above[x] | here[x] | below[x]
        for x in range(columns):
            grown[y, x] = line[x] | line[x + 1] | line[x + 2]
    return grown


@compiled
def shares(mask: Mask, side: int) -> NDArray[np.float32]:
    """The share of the square around each sample that a mask covers."""
    rows, columns = mask.shape
    found = np.empty((rows, columns), np.float32)
    counts = np.zeros(columns + side, np.int32)  # of each column in the square's rows, padded
    inner = counts[side // 2 + 1 :]
    for y in range(1 - side, rows):
        for row, sign in ((y + (side - 1) // 2, 1), (y - side // 2 - 1, -1)):
            for x in range(columns if 0 <= row < rows else 0):
                inner[x] += sign * mask[row, x]
        count = counts[:side].sum()
        for x in range(columns if y >= 0 else 0):
            count += counts[x + side] - counts[x]
            found[y, x] = np.float32(count) / np.float32(side * side)
    return found


def summed(mask: Mask) -> NDArray[np.int32]:
    """A summed-area table."""
    return np.pad(mask, (1, 0)).cumsum(0, np.int32).cumsum(1, np.int32)


def _runs(planes: Planes, run: int) -> Mask:
    """The samples that lie in a run of one color down a column."""
    high = low = planes
    reaches = [2**power for power in range(run.bit_length() - 1)]  # each doubles the length
    for reach in reaches:
        high = np.maximum(high[:, reach:], high[:, :-reach])
        low = np.minimum(low[:, reach:], low[:, :-reach])
    runs = np.zeros(planes.shape[1:], bool)
    runs[: high.shape[1]] = (high - low).max(axis=0) <= RUN_TOLERANCE
    for reach in reaches:
        runs[reach:] |= runs[:-reach]
    return runs


def _steps(planes: Planes) -> NDArray[np.int16]:
    """The change in color above each row and below the last. It is 0 at the frame's edge."""
    change = np.abs(np.diff(planes.astype(np.int16), axis=1)).max(axis=0)
    return np.pad(change, ((1, 1), (0, 0)))


def _edges(steps: NDArray[np.int16]) -> NDArray[np.float32]:
    """A rim is a step that stands alone. Among villi, bubbles and letters, steps are everywhere."""
    around = np.pad(steps, ((3, 3), (0, 0)))
    before, after = np.maximum(around[:-6], around[1:-5]), np.maximum(around[5:-1], around[6:])
    alone = steps - np.minimum(before, after) - np.maximum(before, after) // 2 - 1
    alone = np.maximum(alone, (steps - 1) * (np.minimum(before, after) <= RUN_TOLERANCE) // 2)
    peak = (steps >= around[2:-4]) & (steps >= around[4:-2])
    return np.maximum(alone * peak, 0).astype(np.float32) / EDGE
