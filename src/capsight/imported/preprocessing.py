"""From a frame to an imported model's input, and from places in that input back to the frame."""

from typing import Annotated, Any, NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat

from capsight.frames.color_grid import Floats
from capsight.frames.resampling import Filter
from capsight.frames.view import Image, View
from capsight.imported.resizing import Box, resize
from capsight.runtime.session import Session

Side = Annotated[int, Field(ge=8, le=2048)]
Spread = Annotated[FiniteFloat, Field(gt=0)]

# A view with less of its frame is one of two camera heads, or a picture on a screen.
WHOLE_FRAME = 0.55
PADDING = 114  # YOLO's gray


class Placement(NamedTuple):
    """A part of the frame, and where it lies in the input. That is in shares of the input."""

    source: Box
    target: NDArray[np.float64]

    def to_frame(self, boxes: NDArray[Any]) -> NDArray[np.float64]:
        return _moved(boxes, self.target, np.array(self.source))

    def to_input(self, box: Box) -> NDArray[np.float64]:
        return _moved(np.array(box), np.array(self.source), self.target)

    def spread(self, grid: Floats, view: View) -> Floats:
        """A value for each pixel of the view, and -inf elsewhere, from a grid over the input."""
        left, top, right, bottom = self.source
        part = tuple(self.target * np.tile(grid.shape[::-1], 2))
        picture = PIL.Image.fromarray(np.ascontiguousarray(grid, np.float32))
        values = np.zeros((len(view.spans), view.width), np.float32)
        size = right - left, bottom - top
        picture = picture.resize(size, PIL.Image.Resampling.BILINEAR, part)
        values[top:bottom, left:right] = np.asarray(picture)
        values[~view.mask()] = -np.inf
        return values


class Preprocessing(BaseModel, frozen=True):
    width: Side
    height: Side
    mean: tuple[FiniteFloat, FiniteFloat, FiniteFloat]  # of red, green and blue, from 0 to 1
    std: tuple[Spread, Spread, Spread]
    bgr: bool
    channels_last: bool
    letterbox: bool
    resize: Filter
    picture_only: bool

    def source(self, view: View) -> Box:
        left, top, right, bottom = box = view.box
        share = (right - left) * (bottom - top) / (view.width * len(view.spans))
        whole = share >= WHOLE_FRAME and not self.picture_only
        return (0, 0, view.width, len(view.spans)) if whole else box

    def prepare(
        self, image: Image, source: Box, session: Session
    ) -> tuple[NDArray[Any], Placement]:
        width, height = self.width, self.height
        if self.letterbox:
            sides = source[2] - source[0], source[3] - source[1]
            scale = min(width / sides[0], height / sides[1])
            width, height = (max(round(side * scale), 1) for side in sides)
        left, top = (self.width - width) // 2, (self.height - height) // 2
        target = left, top, left + width, top + height
        to = np.array([np.divide(1 / 255, self.std), -np.divide(self.mean, self.std)], np.float32)
        planes = np.empty((3, self.height, self.width), np.float32)
        if (width, height) != (self.width, self.height):
            planes[:] = (PADDING * to[0] + to[1])[:, None, None]
        resize(image, source, planes, target, self.resize, to)
        planes = planes[:: -1 if self.bgr else 1]
        planes = planes.transpose(1, 2, 0) if self.channels_last else planes
        # Copies fill a fixed batch, so that no frame depends on another.
        tensor = np.ascontiguousarray(np.broadcast_to(planes, session.shape), session.dtype)
        return tensor, Placement(source, np.divide(target, (self.width, self.height) * 2))


def _moved(boxes: NDArray[Any], old: NDArray[Any], new: NDArray[Any]) -> NDArray[np.float64]:
    corners = (boxes.reshape(-1, 2) - old[:2]) / (old[2:] - old[:2])
    return (new[:2] + corners * (new[2:] - new[:2])).reshape(boxes.shape)
