"""Frames that a Python program passes in."""

import numpy as np
from numpy.typing import ArrayLike

from capsight.errors import InputError
from capsight.frames.limits import check_frame_size
from capsight.frames.view import Image


def as_frame(frame: ArrayLike) -> Image:
    image = np.asarray(frame)
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise InputError(
            "Expected a list of frames, each a uint8 RGB array of shape (height, width, 3), "
            f"but one is {image.dtype} of shape {image.shape}."
        )
    check_frame_size("frames", image.shape[1], image.shape[0])
    return np.ascontiguousarray(image)
