import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from capsight.evaluation.audit.border import border_of
from capsight.evaluation.audit.shortcuts import shortcuts
from capsight.frames.synthetic import synthetic_frame


@given(st.integers(0, 1000), st.integers(4, 400), st.integers(1, 200))
def test_kinds_that_are_unrelated_to_the_labels_are_not_telltale(seed, n, kinds):
    rng = np.random.default_rng(seed)
    labels = ["normal", "ulcer", *rng.choice(["normal", "normal", "ulcer"], n)]
    found = shortcuts(labels, rng.integers(kinds, size=n + 2).astype(str))
    assert not found["normal"]["telltale"] and not found["ulcer"]["telltale"]


def test_a_kind_that_only_a_part_of_one_class_has_is_telltale():
    found = shortcuts(["ulcer"] * 200 + ["normal"] * 200, ["octagon"] * 50 + ["circle"] * 350)
    assert found["ulcer"]["telltale"] and not found["normal"]["telltale"]
    assert found["ulcer"]["given_away"] == 0.25
    assert found["ulcer"]["auc"] == pytest.approx(0.625, abs=0.06)
    assert found["ulcer"]["kinds"] == [{"kind": "octagon", "frames": 50, "of_class": 50}]


def test_a_border_reads_the_same_whatever_it_surrounds_and_differs_with_its_look():
    frames = [
        synthetic_frame(label, i, 128)[0] for i, label in enumerate(["normal", "bleeding"] * 4)
    ]
    assert len(set(map(border_of, frames))) == 1
    written, filled = frames[0].copy(), frames[0].copy()
    written[3:7, 8:16] = 255
    filled[8:-8, 8:-8] = 120
    looks = frames[0], written, filled, np.maximum(frames[0], 16), frames[0][32:-32, 32:-32].copy()
    assert len(set(map(border_of, looks))) == 5
