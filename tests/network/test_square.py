import numpy as np
import PIL.Image
from hypothesis import given
from hypothesis import strategies as st

from capsight.frames.view import View
from capsight.network.square import circle, square, square_view, upright


def box_view(left, top, right, bottom, shape):
    spans = np.zeros((shape[0], 2), np.int32)
    spans[top:bottom] = left, right
    return View(spans, shape[1])


@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 9), st.integers(0, 9))
def test_square_matches_pillows_resize_of_the_box(height, width, top, left):
    shape = top + height + 3, left + width + 2
    image = np.random.default_rng(height).integers(0, 256, (*shape, 3), np.uint8)
    view = box_view(left, top, left + width, top + height, shape)
    crop = PIL.Image.fromarray(image[top : top + height, left : left + width])
    expected = np.asarray(crop.resize((64, 64), PIL.Image.Resampling.BILINEAR))
    ours = square(image, view, box_view(0, 0, 64, 64, (64, 64)))
    assert np.abs(ours.astype(int) - expected).max() <= 1


@given(st.integers(100, 600))
def test_text_outside_the_view_never_reaches_the_network(side):
    view = circle(side)
    image = np.repeat(np.where(view.mask(), 100, 255).astype(np.uint8)[..., None], 3, axis=2)
    picture = square(image, view, square_view(view, 192))
    assert (picture[96, 10:-10] == 100).all()
    assert not picture[:20, :20].any()
    assert (picture > 140).mean() < 0.002


@given(st.integers(0, 1000), st.integers(1, 3))
def test_a_turned_square_is_turned_to_the_same_picture(seed, turns):
    picture = np.random.default_rng(seed).integers(0, 256, (32, 32, 3), np.uint8)
    turned = np.ascontiguousarray(np.rot90(picture, turns))
    shown, made_by = upright(picture)
    assert np.array_equal(shown, np.rot90(picture, made_by))
    assert np.array_equal(shown, upright(turned)[0])
    assert np.array_equal(upright(picture, turns, True)[0], np.rot90(shown, turns)[::-1])
