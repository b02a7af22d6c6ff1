"""A frame, and the part of it that one camera head fills."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled_brief

Image = NDArray[np.uint8]  # C-contiguous RGB, (height, width, 3)
Mask = NDArray[np.bool_]  # (height, width)


@dataclass(frozen=True, eq=False)
class View:
    """A field of view: in row y it covers the columns `spans[y, 0] <= x < spans[y, 1]`."""

    spans: NDArray[np.int32]  # (height, 2); a row outside the view has an empty span
    width: int  # of the frame
    # Left, top, right and bottom, the last two exclusive. The whole frame if the view is empty.
    box: tuple[int, int, int, int] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "box", span_box(self.spans, self.width))

    @property
    def area(self) -> int:
        return int(np.diff(self.spans).sum())

    def mask(self) -> Mask:
        columns = np.arange(self.width, dtype=np.int32)
        return (columns >= self.spans[:, :1]) & (columns < self.spans[:, 1:])


@compiled_brief
def span_box(spans: NDArray[np.int32], width: int) -> tuple[int, int, int, int]:
    """`View.box`, for compiled loops."""
    left, top, right, bottom = width, len(spans), 0, 0
    for y in range(len(spans)):
        if spans[y, 1] > spans[y, 0]:
            top, bottom = min(top, y), y + 1
            left, right = min(left, spans[y, 0]), max(right, spans[y, 1])
    return (left, top, right, bottom) if bottom else (0, 0, width, len(spans))


def read_only(image: Image) -> Image:
    """The one array type that the loops see, since Numba compiles anew for each."""
    if image.flags.c_contiguous and not image.flags.writeable:
        return image
    image = np.ascontiguousarray(image).view()
    image.flags.writeable = False
    return image
