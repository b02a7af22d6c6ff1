"""What a scan keeps of each frame, so that finding similar lesions needs no second pass."""

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.field_of_view import read_only
from capsight.frames.view import Image, View

SIDE = 16
SKETCH_BYTES = 4096


def sketch(image: Image, view: View, features: NDArray[np.float32] | None) -> NDArray[np.uint8]:
    row = np.zeros(SKETCH_BYTES, np.uint8)
    _colors(read_only(image), *view.box, row[: SIDE * SIDE * 3].reshape(SIDE, SIDE, 3))
    return row


@compiled
def _colors(image: Image, left: int, top: int, right: int, bottom: int, cells: Image) -> None:
    for row in range(SIDE):
        y = top + (2 * row + 1) * (bottom - top) // (2 * SIDE)
        for column in range(SIDE):
            cells[row, column] = image[y, left + (2 * column + 1) * (right - left) // (2 * SIDE)]
