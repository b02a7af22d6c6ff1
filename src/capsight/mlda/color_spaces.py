"""The six color spaces. Every channel runs from 0 to 255, so that every PDF fits every channel."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from capsight.errors import InputError

Floats = NDArray[np.float64]

STEPS = 4  # to a level: a channel's value fits in ten bits, and sums of values are exact
LEVELS = np.arange(256 * STEPS) / STEPS

# NTSC's weights, with I and Q shrunk by the same factor to fit around 128.
_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])
_YIQ[1:] *= 0.83
# ITU-T T.871: the full-range form.
_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]])
_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_SRGB = np.arange(256) / 255
_LINEAR = np.where(_SRGB > 0.04045, ((_SRGB + 0.055) / 1.055) ** 2.4, _SRGB / 12.92)
_CENTER = np.array([[0], [128], [128]])


@dataclass(frozen=True)
class ColorSpace:
    channels: tuple[str, ...]
    formula: Callable[[Floats], Floats]  # (3, n) RGB to (channels, n)

    def convert(self, pixels: NDArray[np.uint8]) -> Floats:
        """(n, 3) RGB pixels as (n, channels), each to the nearest quarter of a level."""
        values = self.formula(np.ascontiguousarray(pixels.T, dtype=np.float64))
        return (np.rint(values * STEPS) / STEPS).T


def _hsv(rgb: Floats) -> Floats:
    red, green, blue = rgb
    value = rgb.max(axis=0)
    chroma = value - rgb.min(axis=0)
    spread = np.maximum(chroma, 1)
    sixths = np.select(
        [value == red, value == green],
        [(green - blue) / spread, 2 + (blue - red) / spread],
        4 + (red - green) / spread,
    )
    # The circle of hue is cut at cyan, which the gut lacks, so that red is one lump.
    return np.stack([(sixths + 3) % 6 * 42.5, 255 * chroma / np.maximum(value, 1), value])


def _lab(rgb: Floats) -> Floats:
    xyz = (_XYZ / _XYZ.sum(axis=1, keepdims=True)) @ _LINEAR[rgb.astype(np.intp)]
    x, y, z = np.where(xyz > (6 / 29) ** 3, np.cbrt(xyz), xyz * 841 / 108 + 4 / 29)
    return np.stack([2.55 * (116 * y - 16), 500 * (x - y), 200 * (y - z)]) + _CENTER


def _cmyk(rgb: Floats) -> Floats:
    value = rgb.max(axis=0)
    return np.vstack([255 * (value - rgb) / np.maximum(value, 1), 255 - value])


COLOR_SPACES = {
    "rgb": ColorSpace(("R", "G", "B"), lambda rgb: rgb),
    "hsv": ColorSpace(("H", "S", "V"), _hsv),
    "yiq": ColorSpace(("Y", "I", "Q"), lambda rgb: _YIQ @ rgb + _CENTER),
    "ycbcr": ColorSpace(("Y", "Cb", "Cr"), lambda rgb: _YCBCR @ rgb + _CENTER),
    "lab": ColorSpace(("L", "a", "b"), _lab),
    "cmyk": ColorSpace(("C", "M", "Y", "K"), _cmyk),
}


def color_space_named(name: str) -> ColorSpace:
    if name.lower() not in COLOR_SPACES:
        raise InputError(f"{name!r} is not a color space. Choose from {', '.join(COLOR_SPACES)}.")
    return COLOR_SPACES[name.lower()]
