"""The parts of a frame that cameras fill, found from that frame alone."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.field_of_view import layout, plain, rim, screen
from capsight.frames.field_of_view.hull import without_border
from capsight.frames.readability import visibility
from capsight.frames.view import Image, View, read_only

__all__ = ["blank_outside", "field_of_view", "find_views", "locate", "visible_views"]

SMALLEST_VIEW = 4  # pixels a side


def locate(image: Image) -> list[View] | None:
    """A view for each picture, in reading order. None: there is gut, but where is unsure."""
    image = read_only(image)
    spans, fit = _quick_fit(image)
    views = [View(rows, image.shape[1]) for rows in spans]
    if fit == plain.GOOD:
        return views
    return screen.find_pictures(image, views if fit == plain.DOUBTFUL else [])


def find_views(image: Image) -> list[View]:
    """A view for each picture, in reading order. Where none is found, the whole frame."""
    return locate(image) or [_whole(image)]


def field_of_view(image: Image) -> View:
    """The largest view."""
    return max(find_views(image), key=lambda view: view.area)


def visible_views(image: Image, views: Iterable[View]) -> dict[View, float]:
    """The visibility of each view that shows gut."""
    return {view: share for view in views if (share := visibility(image, view)) is not None}


def blank_outside(image: Image, visible: Iterable[View] | None = None) -> Image:
    """A copy that is black wherever it is not known to show gut: vendors burn in names there."""
    image = read_only(image)
    blanked = np.zeros(image.shape, np.uint8)
    for view in visible_views(image, locate(image) or []) if visible is None else visible:
        _copy_spans(image, without_border(image, view.spans), blanked)
    return blanked


def _whole(image: Image) -> View:
    height, width = image.shape[:2]
    return View(np.tile(np.array([0, width], np.int32), (height, 1)), width)


@compiled
def _quick_fit(image: Image) -> tuple[NDArray[np.int32], int]:
    """The spans of each head's view, or else of the whole frame, and how well they fit."""
    height, width = image.shape[0], image.shape[1]
    bars = layout.bar_color(image)
    solid = layout.solid_cells(image, bars)
    major = solid.copy()
    layout.drop_minor_patches(major)
    spans, views = np.empty((2, height, 2), np.int32), 0
    for y in range(height):
        spans[0, y, 0], spans[0, y, 1] = 0, width
    for box in layout.head_boxes(major, height, width):
        rim.fit_box(image, bars, box)
        if min(box[2] - box[0], box[3] - box[1]) >= SMALLEST_VIEW:
            exponent, radius = rim.fit_corners(image, bars, box)
            rows = rim.row_spans(box, exponent, radius, height)
            for y in range(height):
                spans[views, y, 0], spans[views, y, 1] = rows[y, 0], rows[y, 1]
            views += 1
    spans = spans[: max(views, 1)]
    return spans, plain.check(image, bars, solid, spans)


@compiled
def _copy_spans(source: Image, spans: NDArray[np.int32], target: Image) -> None:
    sources, targets = source.reshape(len(spans), -1), target.reshape(len(spans), -1)
    for y in range(len(spans)):
        first, last = 3 * spans[y, 0], 3 * spans[y, 1]
        row, copy = sources[y, first:last], targets[y, first:last]
        for x in range(len(row)):
            copy[x] = row[x]
