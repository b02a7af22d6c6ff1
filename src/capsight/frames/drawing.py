"""Marking a lesion on a picture."""

import numpy as np

from capsight.frames.view import Image, Mask

OUTLINE_COLOR = (0, 255, 230)  # no part of the gut is cyan


def outlined(image: Image, mask: Mask) -> Image:
    """A copy with a line around the mask. It lies outside the mask, except at the frame's edge."""
    width = max(round(min(mask.shape) / 160), 1)
    inner = np.zeros_like(mask)
    inner[width:-width, width:-width] = mask[width:-width, width:-width]
    grown = inner
    for _ in range(width):
        edged = np.pad(grown, 1)
        grown = grown | edged[:-2, 1:-1] | edged[2:, 1:-1] | edged[1:-1, :-2] | edged[1:-1, 2:]
    marked = image.copy()
    marked[(grown | mask) & ~inner] = OUTLINE_COLOR
    return marked
