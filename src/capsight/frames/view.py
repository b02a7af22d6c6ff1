"""A frame, and the part of it that one camera head fills."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]  # C-contiguous RGB, (height, width, 3)
Mask = NDArray[np.bool_]  # (height, width)


@dataclass(frozen=True, eq=False)
class View:
    """A field of view: in row y it covers the columns `spans[y, 0] <= x < spans[y, 1]`."""

    spans: NDArray[np.int32]  # (height, 2); a row outside the view has an empty span
    width: int  # of the frame

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, the last two exclusive. The whole frame if empty."""
        rows = np.flatnonzero(self.spans[:, 1] > self.spans[:, 0])
        if not len(rows):
            return 0, 0, self.width, len(self.spans)
        left, right = self.spans[rows, 0].min(), self.spans[rows, 1].max()
        return int(left), int(rows[0]), int(right), int(rows[-1]) + 1

    def mask(self) -> Mask:
        columns = np.arange(self.width, dtype=np.int32)
        return (columns >= self.spans[:, :1]) & (columns < self.spans[:, 1:])
