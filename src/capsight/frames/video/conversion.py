"""A decoded picture as a frame."""

import threading

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from capsight.frames.view import Image

_thread = threading.local()


def as_rgb(picture: av.VideoFrame) -> Image:
    """By the picture's own matrix and range, or BT.601 and limited range if it states none."""
    if not hasattr(_thread, "scaler"):  # Setting one up costs more than using it.
        _thread.scaler = VideoReformatter()
    rgb = _thread.scaler.reformat(
        picture, format="rgb24", src_color_range=picture.color_range, threads=1
    )
    # A picture that was RGB already still belongs to the decoder.
    return np.array(rgb.to_ndarray(), order="C", copy=True if rgb is picture else None)
