"""Whether a view shows gut at all, and how much of the wall can be seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.view import Image, View, read_only, span_box

GRID = 24  # samples across the view, and down it
BLACK_LEVEL = 20  # limited-range video puts black at 16
GLARE_LEVEL = 225  # in the weakest channel
CLIPPED_LEVEL = 250  # in red and green: overexposed gut turns yellow before it turns white


class Survey(NamedTuple):
    """What a grid of samples shows. The shares after `exposed` are of the exposed samples."""

    glare: float  # share that is washed out
    exposed: float  # share that is neither black nor glare
    bright: float  # share that is far from black
    colored: float  # share that is not gray
    alien: float  # share in a blue or green that the gut never has
    flat: float  # share that equals the next sample across or down, as in drawn graphics
    bloody: float  # share that is deep red
    grain: float  # mean difference between close pixels, over that between far ones
    clear: float  # share of the whole view in which the wall, or blood, can be seen
    rimmed: float  # 1 if the view has cut corners, as only a camera's picture does


def visibility(image: Image, view: View) -> float | None:
    """The share of the view not hidden by darkness, glare, debris or bubbles. None: no gut."""
    seen = survey(image, view)
    return seen.clear if _shows_gut(seen) else None


def survey(image: Image, view: View) -> Survey:
    return Survey(*_survey(read_only(image), view.spans))


def wall_color(image: Image, view: View) -> tuple[int, int, int]:
    """The view's mean color, for the study's color bar."""
    return _mean_color(read_only(image), view.spans)


def _shows_gut(seen: Survey) -> bool:
    if seen.exposed < 0.03 or seen.glare > 0.75 or seen.colored < 0.5 or seen.alien > 0.5:
        return False
    if not seen.rimmed and seen.exposed < 0.35 and seen.bright > 0.35:
        return False  # Large letters. The gut fades into the dark.
    if seen.bloody > 0.5 and (seen.rimmed or seen.flat < 0.3):
        return True  # Blood that covers the lens is as featureless as a title card.
    return seen.flat < (0.97 if seen.rimmed else 0.7) and seen.grain < 0.9


@compiled
def _samples(image: Image, spans: NDArray[np.int32]) -> NDArray[np.int32]:
    """(GRID, GRID, 4): red, green, blue, and the step to a close pixel. Red is -1 outside."""
    left, top, right, bottom = span_box(spans, image.shape[1])
    close = max(int((right - left) / 112 + 0.5), 1)
    samples = np.empty((GRID, GRID, 4), np.int32)
    for row in range(GRID):
        y = top + int((row + 0.5) / GRID * (bottom - top))
        for column in range(GRID):
            x = left + int((column + 0.5) / GRID * (right - left))
            samples[row, column, 0] = -1
            if spans[y, 0] <= x < spans[y, 1]:
                for channel in range(3):
                    samples[row, column, channel] = image[y, x, channel]
                beside = min(x + close, right - 1) if 2 * column < GRID else max(x - close, left)
                samples[row, column, 3] = abs(np.int64(image[y, beside, 1]) - image[y, x, 1])
    return samples


@compiled
def _ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0.0), 1.0)


@compiled
def _survey(image: Image, spans: NDArray[np.int32]) -> tuple[float, ...]:
    samples = _samples(image, spans)
    inside = glare = exposed = bright = colored = alien = flat = bloody = close = far = pairs = 0
    clear = 0.0
    for row in range(GRID):
        for column in range(GRID):
            red, green = samples[row, column, 0], samples[row, column, 1]
            blue, step = samples[row, column, 2], samples[row, column, 3]
            if red < 0:
                continue
            inside += 1
            high, low = max(red, green, blue), min(red, green, blue)
            blood = red > 2 * max(green, blue) + 6
            washed_out = low >= GLARE_LEVEL or min(red, green) >= CLIPPED_LEVEL
            glare += washed_out
            if (high <= BLACK_LEVEL and not blood) or washed_out:
                continue
            exposed += 1
            bright += high > 110
            colored += high - low > 4 + high // 32
            alien += max(green, blue) > 1.3 * red + 10
            bloody += blood
            same = False
            for y, x in ((row, column + 1 - 2 * (column == GRID - 1)), (abs(row - 1), column)):
                if samples[y, x, 0] >= 0:
                    same |= (
                        abs(samples[y, x, 0] - red)
                        + abs(samples[y, x, 1] - green)
                        + abs(samples[y, x, 2] - blue)
                    ) <= 1
            flat += same
            y, x = (row + GRID // 3) % GRID, (column + GRID // 4) % GRID
            if samples[y, x, 0] >= 0:
                close, far, pairs = close + step, far + abs(samples[y, x, 1] - green), pairs + 1
            lit = 1.0 if blood else _ramp(high, 25.0, 70.0)
            debris = _ramp(green / (red + 1), 0.8, 0.92) * _ramp(blue / (green + 1), 0.8, 0.62)
            froth = _ramp(step / (green + 40), 0.08, 0.2)
            clear += lit * (1 - debris) * (1 - froth)
    some = max(exposed, 1)
    return (
        glare / max(inside, 1),
        exposed / max(inside, 1),
        bright / some,
        colored / some,
        alien / some,
        flat / some,
        bloody / some,
        close / max(far, 1),
        clear / max(inside, 1),
        1.0 if inside < GRID * GRID else 0.0,
    )


@compiled
def _mean_color(image: Image, spans: NDArray[np.int32]) -> tuple[int, int, int]:
    samples = _samples(image, spans)
    red = green = blue = count = 0
    for row in range(GRID):
        for column in range(GRID):
            if samples[row, column, 0] >= 0:
                red, green = red + samples[row, column, 0], green + samples[row, column, 1]
                blue, count = blue + samples[row, column, 2], count + 1
    count = max(count, 1)
    return (red + count // 2) // count, (green + count // 2) // count, (blue + count // 2) // count
