import colorsys

import numpy as np
import PIL.Image
import pytest
from skimage import color

from capsight.mlda.color_spaces import COLOR_SPACES, LEVELS

CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T * 255
PIXELS = np.vstack([CORNERS, np.random.default_rng(0).integers(0, 256, (500, 3))]).astype(np.uint8)


@pytest.mark.parametrize("name", COLOR_SPACES)
def test_every_value_is_one_of_the_kernels_levels(name):
    assert np.isin(COLOR_SPACES[name].convert(PIXELS), LEVELS).all()


def test_hsv_is_the_standard_one_with_red_in_the_middle():
    expected = np.array([colorsys.rgb_to_hsv(*pixel) for pixel in PIXELS / 255])
    expected[:, 0] = (expected[:, 0] + 0.5) % 1
    np.testing.assert_allclose(COLOR_SPACES["hsv"].convert(PIXELS), 255 * expected, atol=0.13)


def test_lab_matches_scikit_image():
    expected = color.rgb2lab(PIXELS) * [2.55, 1, 1] + [0, 128, 128]
    np.testing.assert_allclose(COLOR_SPACES["lab"].convert(PIXELS), expected, atol=0.2)


def test_yiq_matches_scikit_image():
    expected = color.rgb2yiq(PIXELS) * 255 * [1, 0.83, 0.83] + [0, 128, 128]
    np.testing.assert_allclose(COLOR_SPACES["yiq"].convert(PIXELS), expected, atol=0.35)


def test_ycbcr_matches_pillow():
    expected = np.asarray(PIL.Image.fromarray(PIXELS[None]).convert("YCbCr"))[0]
    np.testing.assert_allclose(COLOR_SPACES["ycbcr"].convert(PIXELS), expected, atol=1.1)


def test_cmyk_inks_give_the_color_back():
    inks = COLOR_SPACES["cmyk"].convert(PIXELS)
    np.testing.assert_allclose((255 - inks[:, :3]) * (1 - inks[:, 3:] / 255), PIXELS, atol=0.13)
    assert (inks[:, :3].min(axis=1) == 0).all()
