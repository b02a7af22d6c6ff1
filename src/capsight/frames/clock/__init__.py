"""The capsule's time, from the clock that PillCam's software burns into the top left corner."""

import re

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.frames.clock.glyphs import COLUMNS, GLYPHS, ROWS, TEMPLATES, classify
from capsight.frames.clock.line import cut_glyphs, find_line
from capsight.frames.view import Image, read_only

MIN_HEIGHT = 256  # of the frame, in pixels: the digits are then 10 px high
TIME = re.compile(r"(\d\d):([0-5]\d):([0-5]\d)")
LENGTH = len("HH:MM:SS")


def read_clock(image: Image) -> int | None:
    """The seconds that the frame's clock shows. None if it has no clock, or one that is unsure."""
    if len(image) < MIN_HEIGHT:
        return None
    time = TIME.fullmatch("".join([GLYPHS[i] for i in _glyphs(read_only(image)).tolist()]))
    return int(time[1]) * 3600 + int(time[2]) * 60 + int(time[3]) if time else None


@compiled
def _glyphs(image: Image) -> NDArray[np.int64]:
    """None at all, unless the corner holds a line like a clock's."""
    start, stop = find_line(image)
    patches = np.empty((LENGTH, ROWS * COLUMNS), np.int32)
    found = start != stop and cut_glyphs(image, start, stop, patches)
    glyphs = np.empty(LENGTH if found else 0, np.int64)
    for place in range(len(glyphs)):
        glyphs[place] = classify(patches[place], TEMPLATES)
    return glyphs
