"""Whether a frame is plain: pictures on a bare border, so that the quick fit can be trusted."""

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.field_of_view.layout import NO_BARS, Color, brightness
from capsight.frames.view import Image, span_box

# A doubtful fit stands unless a search does better. A cluttered frame's fit is worthless.
GOOD, DOUBTFUL, CLUTTERED = 0, 1, 2
GRID = 24  # samples across a view, and down it
STRAY = 0.03  # of the views: what may lie outside them, writing aside
SEAM, CLEAR_SEAM = 0.45, 0.7  # shares of a line; folds and bubbles break less of it
SQUARISH, WIDEST = 1.4, 1.9  # a picture stretched to 4:3, and to 16:9
DIM_LEVEL = 56  # below it, the gut too can stay within one level
BLOCK = 16  # pixels between the faint seams that compression leaves

Box = tuple[int, int, int, int]


@compiled
def check(image: Image, bars: Color, solid: NDArray[np.int32], views: NDArray[np.int32]) -> int:
    """`views` holds the spans of each."""
    widest = WIDEST if len(views) == 1 else SQUARISH  # or they are halves of three in a row
    worst, covered, cells = GOOD, 0, 0
    for spans in views:
        covered += _covered(solid, spans, image.shape[1])
        worst = max(worst, _check_view(image, bars, spans, widest))
    for cell in solid.flat:
        cells += 1 if cell else 0
    return max(worst, DOUBTFUL if cells > (1 + STRAY) * covered or bars[0] != NO_BARS else GOOD)


@compiled
def _covered(solid: NDArray[np.int32], spans: NDArray[np.int32], width: int) -> int:
    """How many solid cells lie in a view."""
    rows, columns = solid.shape
    count = 0
    for row in range(rows):
        y = int((row + 0.5) * len(spans) / rows)
        first, last = spans[y, 0] * columns // width, spans[y, 1] * columns // width
        for column in range(first, min(last + 1, columns) if last > first else 0):
            count += solid[row, column] > 0
    return count


@compiled
def _check_view(image: Image, bars: Color, spans: NDArray[np.int32], widest: float) -> int:
    left, top, right, bottom = box = span_box(spans, image.shape[1])
    width, height = right - left, bottom - top
    inside = black = outside = lit_outside = 0
    for row in range(GRID):
        y = top + int((row + 0.5) / GRID * height)
        outside_before, lit_before = outside, lit_outside
        for column in range(GRID):
            x = left + int((column + 0.5) / GRID * width)
            lit = brightness(image, y, x, bars) > 0
            if spans[y, 0] <= x < spans[y, 1]:
                inside, black = inside + 1, black + (not lit)
            elif not spans[y, 0] - width // GRID <= x < spans[y, 1] + width // GRID:
                # Lit toward the corner too, or else it is only a line or a letter.
                x += (width // 60) * (1 if 2 * column >= GRID else -1)
                beside = y + (height // 60) * (1 if 2 * row >= GRID else -1)
                outside += 1
                lit_outside += lit and brightness(image, beside, x, bars) > 0
        if lit_outside - lit_before > max(0.6 * (outside - outside_before), 2):
            return CLUTTERED  # A bar runs on past the rim.
    aspect = max(width, height) / min(width, height)
    fills = width * height > 0.7 * image.shape[0] * image.shape[1]
    wide_frame = max(image.shape[0], image.shape[1]) > 1.1 * min(image.shape[0], image.shape[1])
    loose = aspect > SQUARISH and not fills and black > 0.1 * inside
    if wide_frame and (aspect > widest or loose):
        return CLUTTERED
    if min(width, height) < GRID:
        return GOOD
    typical = inside < GRID * GRID and aspect < 1.04
    tiled = _tiled(image, bars, box)
    if lit_outside > 0.3 * outside + 2 or tiled > CLEAR_SEAM:
        return CLUTTERED
    filled = black <= (0.15 if typical or (outside and fills) else 0.03) * inside
    if not (typical and filled) and _flat_line(image, bars, box):
        return CLUTTERED
    if not typical and (_straight_edge(image, box) or _quartered(image, box)):
        return CLUTTERED
    whole = width * height == image.shape[0] * image.shape[1]
    return (
        GOOD if filled and (typical or whole or (outside and fills)) and tiled < SEAM else DOUBTFUL
    )


@compiled
def _step(image: Image, y: int, x: int, dy: int, dx: int) -> int:
    change = 0
    for channel in range(3):
        change = max(change, abs(np.int64(image[y, x, channel]) - image[y + dy, x + dx, channel]))
    return change


@compiled
def _point(box: Box, axis: int, across: float, along: int) -> tuple[int, int]:
    """Row and column of a sample on a line that runs down (axis 0) or across (1) a box."""
    u, v = ((along + 0.5) / GRID, across) if axis else (across, (along + 0.5) / GRID)
    return box[1] + int(v * (box[3] - box[1])), box[0] + int(u * (box[2] - box[0]))


@compiled
def _is_seam(image: Image, box: Box, axis: int, y: int, x: int) -> bool:
    """Whether the color jumps within 1% of the box from here, and not beside that."""
    reach = max((box[2 + axis] - box[axis]) // 100, 1)
    dy, dx = reach * axis, reach * (1 - axis)
    if min(y - 2 * dy, x - 2 * dx) < 0 or y + 2 * dy >= len(image) or x + 2 * dx >= image.shape[1]:
        return False
    jump = max(_step(image, y, x, dy, dx), _step(image, y, x, -dy, -dx))
    before, after = _step(image, y - dy, x - dx, -dy, -dx), _step(image, y + dy, x + dx, dy, dx)
    return jump > min(2 * max(before, after), 6 * min(before, after) + 16) + 4


@compiled
def _tiled(image: Image, bars: Color, box: Box) -> float:
    """How far gaps or seams cut a box into halves or thirds, both across and down: 0 to 1."""
    tiled = 0
    for parts in (2, 3):
        least = GRID
        for axis in range(2):
            most = 0
            for shift in (-0.02, 0.0, 0.02):  # the box may be a little off
                broken = 0
                for along in range(GRID):
                    y, x = _point(box, axis, 1 / parts + shift, along)
                    if brightness(image, y, x, bars):
                        broken += _is_seam(image, box, axis, y, x)
                    else:  # A gap has a picture on both sides, unlike the dark.
                        y, x = _point(box, axis, 0.5 / parts, along)
                        y_after, x_after = _point(box, axis, 1.5 / parts, along)
                        sides = (
                            brightness(image, y, x, bars),
                            brightness(image, y_after, x_after, bars),
                        )
                        broken += min(sides) > 0
                most = max(most, broken)
            least = min(least, most)
            if least < SEAM * GRID:
                break
        tiled = max(tiled, least)
    return tiled / GRID


@compiled
def _quartered(image: Image, box: Box) -> bool:
    """Whether both middle lines of a box are seams, however faint: square tiles have no gaps."""
    if min(box[2] - box[0], box[3] - box[1]) < 4 * BLOCK:
        return False
    for axis in range(2):
        middle = beside = 0
        for along in range(GRID):
            y, x = _point(box, axis, 0.5, along)
            middle += 2 * _step(image, y, x, -axis, axis - 1)
            for shift in (-BLOCK, BLOCK):
                beside += _step(image, y + shift * axis, x + shift * (1 - axis), -axis, axis - 1)
        if middle < 2 * beside + 2 * GRID:
            return False
    return True


@compiled
def _straight_edge(image: Image, box: Box) -> bool:
    """Whether the edge of a bar or a panel runs through a box."""
    for axis in range(2):
        for line in range(3, 98):
            misses = 0
            for along in range(GRID):
                y, x = _point(box, axis, line / 100, along * 7 % GRID)
                misses += not _is_seam(image, box, axis, y, x)
                if misses > 2 + (1 - CLEAR_SEAM) * along * 0.75:
                    break
            else:
                return True
    return False


@compiled
def _flat_line(image: Image, bars: Color, box: Box) -> bool:
    """Whether some line through a box is for the most part as flat as a drawing."""
    dy, dx = (box[3] - box[1]) // GRID, (box[2] - box[0]) // GRID
    for axis in range(2):
        for line in range(GRID):
            flat = 0
            for along in range(GRID - 1):
                y, x = _point(box, axis, (line + 0.4) / GRID, along)
                level = brightness(image, y, x, bars)
                warm = np.int64(image[y, x, 0]) > np.int64(image[y, x, 2]) + 3
                if level > (DIM_LEVEL if warm else 0):
                    inward = 1 if 2 * line < GRID else -1
                    down = _step(image, y, x, dy * (inward if axis else 1), 0)
                    across = _step(image, y, x, 0, dx * (1 if axis else inward))
                    flat += min(down, across) <= 1
            if flat > GRID // 2:
                return True
    return False
