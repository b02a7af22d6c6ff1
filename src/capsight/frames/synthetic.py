"""Drawn frames that resemble a capsule's. For tests and the demo: they say nothing of accuracy."""

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from capsight.frames.view import Image, Mask

Field = NDArray[np.float32]

SMALL_BOWEL = (205, 135, 85)
LESION_COLORS = {"bleeding": (150, 18, 16), "ulcer": (235, 210, 185), "tumor": (215, 112, 110)}


def synthetic_frame(
    label: str,
    seed: int,
    size: int = 224,
    wall: tuple[float, float, float] = SMALL_BOWEL,
    drift: float = 0.0,
) -> tuple[Image, Mask]:
    """A round view of folded wall, and its lesion's mask. `drift` moves through one scene."""
    random = np.random.default_rng(seed)
    y, x = (np.mgrid[:size, :size].astype(np.float32) + 0.5) / size * 2 - 1

    def noise(cells: int) -> Field:
        grid = PIL.Image.fromarray(random.standard_normal((2 * cells, 2 * cells), np.float32))
        left, top = cells * (1 + np.sin(drift / 2)) / 2, cells * (1 + np.cos(drift / 3)) / 2
        box = left, top, left + cells, top + cells
        return np.asarray(grid.resize((size, size), PIL.Image.Resampling.BICUBIC, box))

    heading = random.uniform(0, 2 * np.pi) + drift / 3
    toward_x, toward_y = np.cos(heading), np.sin(heading)
    from_lumen = np.hypot(x - 0.35 * toward_x, y - 0.35 * toward_y) + 0.04 * noise(4)
    folds = np.sin(11 * np.sqrt(np.abs(from_lumen)) * 1.6 + 0.7 * noise(3) - 2 * drift)
    light = np.clip(0.25 + 1.5 * from_lumen, 0.2, 1) * (0.9 + 0.06 * folds - 0.12 * (x * x + y * y))
    villi = 1 + 0.025 * noise(60) + 0.02 * noise(20)
    color = np.multiply(wall, random.uniform(0.96, 1.04, 3)) * np.ones((size, size, 1))
    color[..., 1:] *= (1 + 0.025 * noise(5))[..., None]

    radius = random.uniform(0.2, 0.3)
    depth = 1 - np.hypot(x + 0.35 * toward_x, y + 0.35 * toward_y) / radius
    depth += 0.03 * noise(7) if label == "tumor" else 0.25 * noise(7) + 0.1 * noise(22)
    if label == "ulcer":  # ragged, with an inflamed rim
        depth += 0.25 * noise(36) - 0.15
        color[..., 1:] *= 1 - 0.07 * np.clip(1 + 0.9 * depth, 0, 1)[..., None]
    if label == "tumor":  # a dome, and its shadow
        light *= 1 + 0.2 * np.sqrt(np.clip(depth, 0, 1)) - 0.35 * np.exp(-((depth * 7) ** 2))
    if label in LESION_COLORS:
        cover = np.clip(0.5 + (1.2 if label == "ulcer" else 4) * depth, 0, 1)
        color += cover[..., None] * (LESION_COLORS[label] - color)

    inside = x * x + y * y <= 1
    image = np.clip(color * (light * villi * inside)[..., None], 0, 255).astype(np.uint8)
    return image, inside & (depth > 0) & (label in LESION_COLORS)
