"""From a frame to an imported model's input, and from places in that input back to the frame."""

from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat

from capsight.compiled import compiled
from capsight.frames.color_grid import Floats
from capsight.frames.view import Image, View, read_only
from capsight.network.square import _resample, _taps
from capsight.runtime.session import Session

Box = tuple[int, int, int, int]  # left, top, right and bottom, the last two exclusive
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
        values[top:bottom, left:right] = picture.resize(size, PIL.Image.Resampling.BILINEAR, part)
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
    resize: Literal["bilinear", "bicubic", "opencv"]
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
        picture = self._resized(image, source, width, height)
        if (width, height) != (self.width, self.height):
            padded = np.full((self.height, self.width, 3), PADDING, np.uint8)
            padded[top : top + height, left : left + width] = picture
            picture = padded
        planes = np.empty((3, self.height, self.width), np.float32)
        _normalize(read_only(picture), np.array(self.mean), np.array(self.std), planes)
        planes = planes[:: -1 if self.bgr else 1]
        planes = planes.transpose(1, 2, 0) if self.channels_last else planes
        planes = planes.round() if session.dtype.kind == "u" else planes
        # Copies fill a fixed batch, so that no frame depends on another.
        tensor = np.ascontiguousarray(np.broadcast_to(planes, session.shape), session.dtype)
        target = np.divide((left, top, left + width, top + height), (self.width, self.height) * 2)
        return tensor, Placement(source, target)

    def _resized(self, image: Image, source: Box, width: int, height: int) -> Image:
        left, top, right, bottom = source
        part = image[top:bottom, left:right]
        if part.shape[:2] == (height, width):
            return part
        if self.resize == "bicubic":
            whole = PIL.Image.fromarray(part)
            return np.asarray(whole.resize((width, height), PIL.Image.Resampling.BICUBIC))
        taps = _taps if self.resize == "bilinear" else _two_taps
        rows, columns = taps(bottom - top, height), taps(right - left, width)
        picture = np.empty((height, width, 3), np.uint8)
        spans = np.full((height, 2), (0, width), np.int32)
        _resample(read_only(image), left, top, right, *rows, *columns, spans, picture)
        return picture


@cache
def _two_taps(length: int, size: int) -> tuple[NDArray[np.int64], Floats]:
    """OpenCV's linear filter, which does not smooth what it shrinks."""
    centers = ((np.arange(size) + 0.5) * length / size - 0.5).clip(0, length - 1)
    first = centers.astype(np.int64).clip(0, max(length - 2, 0))
    weights = np.stack([1 + first - centers, centers - first][:length], axis=1)
    return first, weights.astype(np.float32)


def _moved(boxes: NDArray[Any], old: NDArray[Any], new: NDArray[Any]) -> NDArray[np.float64]:
    corners = (boxes.reshape(-1, 2) - old[:2]) / (old[2:] - old[:2])
    return (new[:2] + corners * (new[2:] - new[:2])).reshape(boxes.shape)


@compiled
def _normalize(picture: Image, mean: NDArray[Any], std: NDArray[Any], planes: Floats) -> None:
    values = picture.reshape(-1)
    for channel in range(3):
        plane = planes[channel].reshape(-1)
        scale, shift = np.float32(1 / 255 / std[channel]), np.float32(mean[channel] / std[channel])
        for i in range(len(plane)):
            plane[i] = np.float32(values[np.uint32(3 * i + channel)]) * scale - shift
