from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from capsight.frames.field_of_view import field_of_view
from capsight.frames.synthetic import synthetic_frame
from capsight.network.detector import NetworkDetector
from capsight.network.fusion import Fusion
from capsight.network.looks import SECOND_POSES, UPRIGHT, look

IMAGE = synthetic_frame("normal", 0, 96)[0]


def network(logit):
    """Always says this logit, and gives the picture back as its maps and features."""
    seen = []

    def run(picture):
        seen.append(picture.tobytes())
        planes = picture.transpose(2, 0, 1)
        return np.float32([logit]), planes, planes

    return SimpleNamespace(size=32, diseases=1, run=run, seen=seen)


def abnormality(first, *second):
    fusion = Fusion(np.array([True]), np.ones(1), np.zeros((1, 0)), np.zeros(1))
    detector = NetworkDetector(("bleeding",), first, None, fusion, second)
    return detector.predict([IMAGE], [field_of_view(IMAGE)]).abnormality[0]


@given(st.integers(0, 1000), st.sampled_from([UPRIGHT, *SECOND_POSES]))
def test_grids_lie_as_the_frame_does_in_every_pose(seed, pose):
    picture = np.random.default_rng(seed).integers(0, 256, (32, 32, 3), np.uint8)
    seen = look(network(0), picture, pose)
    assert np.array_equal(seen.as_in_frame(seen.maps), picture.transpose(2, 0, 1))


def test_a_plainly_normal_frame_gets_no_second_look():
    second = network(9)
    assert abnormality(network(-3), second) == pytest.approx(expit(-3))
    assert not second.seen


def test_a_suspicious_frame_gets_four_different_looks():
    first, second = network(0), network(4)
    assert abnormality(first, second) == pytest.approx(expit(2))
    assert len({*first.seen, *second.seen}) == 4


def test_looking_stops_once_the_frame_is_cleared():
    third = network(9)
    assert abnormality(network(0), network(-6), third) == pytest.approx(expit(-3))
    assert not third.seen
