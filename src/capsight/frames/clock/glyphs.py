"""What the clock's digits look like, and which of them a patch of ink is."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled

# A glyph is seen as the mean brightness of each cell of a grid, 2 px to a cell in a 576 px frame.
ROWS, COLUMNS = 12, 9
GLYPHS = "0123456789:?"
UNSURE = GLYPHS.index("?")

# The paths of an oval pen, as x y x y... in tenths of a cell: 0 to 9, then the colon, whose grid
# is narrower. Fitted by least squares to ten frames of CAPTIV8 (doi 10.18710/BSXNA1).
STROKES = (
    ("39 13 21 26 16 60 21 95 42 107 67 95 72 60 67 26 47 14",),
    ("21 43 54 14 53 107",),
    ("18 32 25 19 50 13 70 23 70 50 31 87 15 106 74 105",),
    ("20 30 39 12 67 25 64 45 48 57 71 72 69 97 38 108 17 88",),
    ("61 107 60 12 6 85 78 85",),
    ("69 15 30 14 20 60 51 47 74 65 69 96 39 108 17 88",),
    ("70 26 50 12 23 25 17 58 22 95 48 107 72 96 72 65 52 53 24 61",),
    ("15 15 73 14 42 64 31 107",),
    ("36 61 18 39 22 18 48 11 68 23 70 39 56 55 21 64 17 96 45 109 71 97 71 73 54 56",),
    ("20 94 38 108 65 96 73 62 67 25 41 12 18 24 18 56 38 66 66 59",),
    ("35 45 55 45", "35 105 55 105"),
)
PEN_RADIUS, PEN_FEATHER = 11, 14  # across; over the feather, its ink fades to black
PEN_ASPECT = 1.25  # its width over its height
# Sideways, since each glyph's place is rounded to a whole pixel.
SHIFTS = (-3, 0, 3)

LENGTH = 1024  # of a standardized patch, which is in integers so that its sums are vectorized
# Squared. A 3 must fit more closely: an 8 with its left waist blacked out comes within 0.124.
MAX_DISTANCES = tuple((0.11 if glyph == "3" else 0.18) * LENGTH**2 for glyph in GLYPHS)
MAX_CELL_ERROR = 0.15 * LENGTH  # about half of the step from black to ink
MIN_MARGIN = 0.5  # 1 at the best template, and 0 halfway from there to another glyph's

Patch = NDArray[np.int32]  # (ROWS * COLUMNS,)


def draw(strokes: tuple[str, ...]) -> NDArray[np.float64]:
    """A glyph's ink in each cell, at each of the shifts."""
    y, x = np.mgrid[5 : 10 * ROWS : 10, 5 : 10 * COLUMNS : 10]
    cells = (x + 1j * PEN_ASPECT * y).ravel() - np.array(SHIFTS)[:, None]
    distances = []
    for stroke in strokes:
        points = np.array(stroke.split(), float)
        for start, end in pairwise(points[::2] + 1j * PEN_ASPECT * points[1::2]):
            along = ((cells - start) / (end - start)).real.clip(0, 1)
            distances.append(abs(cells - start - along * (end - start)))
    return (0.5 + (PEN_RADIUS - np.min(distances, axis=0)) / PEN_FEATHER).clip(0, 1)


def draw_templates() -> NDArray[np.int32]:
    """(glyph, shift, cell), each with a mean of 0 and a length of `LENGTH`."""
    ink = np.array([draw(strokes) for strokes in STROKES])
    ink -= ink.mean(axis=2, keepdims=True)
    return (LENGTH * ink / np.linalg.norm(ink, axis=2, keepdims=True)).astype(np.int32)


TEMPLATES = draw_templates()


@compiled
def squared_distance(one: Patch, other: Patch) -> int:
    total = np.int32(0)
    for cell in range(len(one)):
        step = np.int32(one[cell] - other[cell])
        total = np.int32(total + step * step)
    return int(total)


@compiled
def classify(patch: Patch, templates: NDArray[np.int32]) -> int:
    """The glyph that fits as a whole, in every cell, and far better than any other."""
    best, best_shift, least = 0, 0, 4 * LENGTH**2
    for glyph in range(len(templates)):
        for shift in range(templates.shape[1]):
            distance = squared_distance(patch, templates[glyph, shift])
            if distance < least:
                best, best_shift, least = glyph, shift, distance
    if least > MAX_DISTANCES[best]:
        return UNSURE
    template = templates[best, best_shift]
    for cell in range(len(patch)):
        if abs(patch[cell] - template[cell]) > MAX_CELL_ERROR:
            return UNSURE
    for glyph in range(len(templates)):
        rival = templates[glyph, best_shift]
        lead = squared_distance(patch, rival) - least
        if lead < MIN_MARGIN * squared_distance(template, rival):
            return UNSURE
    return best
