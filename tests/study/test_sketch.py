import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from capsight.frames.field_of_view import field_of_view
from capsight.frames.synthetic import synthetic_frame
from capsight.study.sketch import SKETCH_BYTES, box_view, sketch, unpacked


@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 13), st.integers(1, 130))
def test_any_frame_has_a_sketch_that_differs_from_an_unreadable_one(height, width, side, depth):
    random = np.random.default_rng(height)
    image = random.integers(0, 256, (height, width, 3), np.uint8)
    view = field_of_view(image)
    row = sketch(image, view, random.standard_normal((side, side, depth), np.float32))
    assert row.shape == (SKETCH_BYTES,) and SKETCH_BYTES <= 4096
    parts = unpacked(row[None])[0]
    assert parts["codes"].any() and box_view(parts).box == view.box


def test_features_come_back_as_the_means_of_their_patches():
    image = synthetic_frame("normal", 0, 64)[0]
    features = np.random.default_rng(0).normal(0, 5, (12, 12, 96)).astype(np.float32)
    parts = unpacked(sketch(image, field_of_view(image), features)[None])[0]
    means = features.reshape(4, 3, 4, 3, 96).mean(axis=(1, 3)).reshape(16, 96)
    assert np.abs(parts["features"] * parts["step"] - means).max() < np.abs(means).max() / 250


def test_text_outside_the_view_leaves_no_trace():
    image = synthetic_frame("normal", 0)[0]
    view, written = field_of_view(image), image.copy()
    written[~view.mask()] = 255
    assert np.array_equal(sketch(image, view, None), sketch(written, view, None))
