"""The pictures among the bars, panels and thumbnails of a vendor's window."""

import numpy as np

from capsight.frames.field_of_view.contours import (
    CLEAR_RIM,
    FAINT_RIM,
    SHAPES,
    Contour,
    find_contours,
)
from capsight.frames.field_of_view.hull import hull
from capsight.frames.field_of_view.plain import WIDEST
from capsight.frames.field_of_view.rim import row_spans
from capsight.frames.field_of_view.texture import Texture, shares, spread, texture
from capsight.frames.view import Image, Mask, View

SMALLEST = 0.15  # of the frame's shorter side
SMALLEST_SAMPLES = 24
LEAST_GUT, MUCH_GUT = 0.18, 0.45  # shares of a picture
FROTH_RIM = 0.75  # a score that a block of letters reaches only as a bare, unshaded square
THUMBNAIL = 0.6  # of the largest picture's side
MOST_PICTURES = 4  # more are a gallery of thumbnails


def find_pictures(image: Image, fitted: list[View]) -> list[View] | None:
    """As `locate`. The `fitted` views, if there are any, stand unless contours do better."""
    height, width = image.shape[:2]
    fitted = [view for view in fitted if view.area > 0.75 * (SMALLEST * min(height, width)) ** 2]
    seen = texture(image)
    gut = ~spread(~seen.gut)  # less the specks that compression leaves around letters
    smallest = max(int(SMALLEST * min(gut.shape)), SMALLEST_SAMPLES)
    found = _pictures(find_contours(seen, smallest), seen, gut)
    pictures = sorted(found, key=lambda one: (sum(_above(other, one) for other in found), one.left))
    views = [_view(picture, seen.step, height, width) for picture in pictures]
    sure = bool(pictures) and _consistent(pictures) and not _missed(seen, views)
    sure = sure and all(_photographed(one, seen, gut) for one in pictures)
    sure = sure and not _runs_on(seen, pictures)
    if fitted and not _missed(seen, fitted) and not _refuted(fitted, pictures, views, sure):
        return fitted
    if sure:
        return views
    if not pictures and not (shares(gut & seen.lit, smallest) > 0.75).any():
        return []
    return _cropped(seen, gut, height, width) if len(pictures) < 2 else None


def _pictures(contours: list[Contour], seen: Texture, gut: Mask) -> list[Contour]:
    """The contours that stand on their own, and their twins, less the thumbnails."""
    sure = [
        one
        for one in contours
        if (one.score > FAINT_RIM and gut[one.window].mean() > MUCH_GUT)
        or (one.score > CLEAR_RIM and _photographed(one, seen, gut))
    ]
    side = max((one.side for one in sure), default=0)
    sure = [one for one in sure if one.side > THUMBNAIL * side]
    return [
        one
        for one in contours
        if (one.score > (FAINT_RIM if one.rimmed else CLEAR_RIM) or _photographed(one, seen, gut))
        and any(_twins(one, other) for other in sure)
    ]


def _photographed(contour: Contour, seen: Texture, gut: Mask) -> bool:
    """Blood or froth can hide the gut's shading. Froth looks like writing, but for its rim."""
    if gut[contour.window].mean() > LEAST_GUT / (3 if contour.score > FROTH_RIM else 1):
        return True
    smooth = (seen.edges[0][contour.window] > 1).mean() < 0.05
    return contour.rimmed and contour.score > (CLEAR_RIM if smooth else FROTH_RIM)


def _twins(one: Contour, other: Contour) -> bool:
    offset = min(abs(one.left - other.left), abs(one.top - other.top))
    return max(abs(one.side - other.side), offset) <= 1 + 0.03 * one.side


def _above(upper: Contour, lower: Contour) -> bool:
    return upper.top + upper.side / 2 < lower.top


def _view(contour: Contour, step: int, height: int, width: int) -> View:
    left, top, side = contour[:3]
    inset = 0 if contour.rimmed else 1  # `row_spans` shaves only a rim
    box = np.array([left + inset, top + inset, left + side - inset, top + side - inset])
    exponent, radius = SHAPES[contour.shape].tolist()
    spans = row_spans((box - 0.5) * step + 0.5, exponent, radius, height)
    return View(spans.clip(0, width), width)


def _refuted(fitted: list[View], pictures: list[Contour], views: list[View], sure: bool) -> bool:
    """Whether the contours tell more pictures apart, or clearly show that the fit is off."""
    clear = any(one.score > CLEAR_RIM for one in pictures)
    area = sum(view.area for view in views) / sum(view.area for view in fitted)
    if len(views) > len(fitted):
        return sure or clear or area > 0.35
    left, top, right, bottom = fitted[0].box
    cornerless = fitted[0].area == (right - left) * (bottom - top)
    return clear and (area < 0.35 or (sure and (cornerless or not 0.88 < area < 1.12)))


def _consistent(pictures: list[Contour]) -> bool:
    """A faint square, or a faint contour of an odd size, may be only a part of its picture."""
    side = max(one.side for one in pictures)
    clear = any(one.score > CLEAR_RIM for one in pictures)
    return len(pictures) <= MOST_PICTURES and all(
        one.score > CLEAR_RIM or (one.side > 0.9 * side and (one.rimmed or clear))
        for one in pictures
    )


def _runs_on(seen: Texture, pictures: list[Contour]) -> bool:
    """Whether gut goes on past a side with no edge between, as when a picture is stretched."""
    rest = seen.gut.copy()
    for one in pictures:
        rest[one.window] = False
    for one in pictures:
        for gut, edges, start, along in (
            (rest, seen.edges[0], one.left, one.top),
            (rest.T, seen.edges[1].T, one.top, one.left),
        ):
            depth = one.side // 8
            middle = slice(along + (one.side - depth) // 2, along + (one.side + depth) // 2)
            for at, beyond in ((start, start - depth), (start + one.side, start + one.side)):
                if 0 <= beyond <= gut.shape[1] - depth:
                    rim = (edges[middle, at - 2 : at + 3] > 0.5).mean(axis=0).max()
                    if rim < 0.25 and gut[middle, beyond : beyond + depth].mean() > 0.4:
                        return True
    return False


def _missed(seen: Texture, views: list[View]) -> bool:
    """Whether the gut outside the views makes up another picture, or a good part of one."""
    rest, side = seen.gut.copy(), 0
    for view in views:
        left, top, right, bottom = (edge // seen.step for edge in view.box)
        rest[top:bottom, left:right], side = False, max(side, min(right - left, bottom - top), 4)
    whole = shares(rest, int(0.9 * side)) > 0.55
    part = shares(_without_strips(rest, side), int(0.45 * side)) > 0.55
    return bool(whole.any() or part.any())


def _without_strips(gut: Mask, side: int) -> Mask:
    """Less the rows and columns that hold more gut than a picture is wide: bars and thumbnails."""
    for axis in (1, 0):
        gut = gut & (shares(gut.sum(axis, keepdims=True) > 1.1 * side, 9) == 0)
    return gut


def _cropped(seen: Texture, gut: Mask, height: int, width: int) -> list[View] | None:
    """The one picture that fills most of a frame, though it be stretched or its rim cut off."""
    room = []
    for lines, length in zip(seen.lines(0, 0, *gut.shape[::-1]), gut.shape[::-1], strict=True):
        cuts = np.array([-2, *lines, length + 2])
        widest = np.diff(cuts).argmax()
        room.append(slice(cuts[widest] + 2, max(cuts[widest + 1] - 1, 0)))
        if np.diff(cuts)[widest] < 0.6 * length:
            return None
    known = np.zeros_like(gut)
    known[room[1], room[0]] = gut[room[1], room[0]]
    window = max(min(gut.shape) // 12, 1)
    known &= shares(shares(known, window) > 0.4, window) > 0
    view = View(hull(known, seen.step, height, width), width)
    inside = view.mask()[:: seen.step, :: seen.step]
    left, top, right, bottom = view.box
    short, long = sorted((right - left, bottom - top))
    if inside.mean() < 0.4 or long > WIDEST * short:
        return None
    panel, border = (seen.drawn & seen.lit)[inside], ~(seen.lit | seen.warm)[inside]
    return [view] if panel.mean() < 0.35 and border.mean() < 0.15 else None
