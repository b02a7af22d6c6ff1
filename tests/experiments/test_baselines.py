import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from capsight.experiments import baselines, cnn
from capsight.experiments.bench import NotMeasurable
from capsight.frames.view import View

SIDE = baselines.SIDE
WHOLE = View(np.tile(np.array([0, SIDE], np.int32), (SIDE, 1)), SIDE)


def halves(left, right):
    image = np.empty((SIDE, SIDE, 3), np.uint8)
    image[:, : SIDE // 2], image[:, SIDE // 2 :] = left, right
    return image


def test_a_flat_frame_has_one_local_pattern():
    histogram = baselines.lbp_histogram(halves(128, 128), WHOLE)
    assert (len(histogram), histogram.max()) == (59, 1)


def test_the_block_histogram_indexes_by_leading_bits():
    shares = baselines.block_histogram(halves((255, 0, 0), (32, 64, 96)), WHOLE) ** 2
    assert shares[[0b111_000_000, 0b001_010_011]] == pytest.approx([0.5, 0.5])


def test_the_clusters_are_ordered_by_redness_and_subtracted():
    red, pale = (200, 20, 20), (180, 150, 100)
    for image in (halves(red, pale), halves(pale, red)):
        means = baselines.cluster_statistics(image, WHOLE).reshape(3, -1)[:, :3]
        assert means.tolist() == [list(pale), list(red), [20, -130, -80]]
    assert not baselines.cluster_statistics(halves(red, red), WHOLE).reshape(3, -1)[2].any()


@given(st.integers(0, 1000))
def test_local_codes_sum_to_one_and_rebuild_better_than_the_nearest_word(seed):
    rng = np.random.default_rng(seed)
    points, words = rng.normal(size=(200, 6)), rng.normal(size=(40, 6))
    nearest, weights = baselines.local_codes(points, words)
    rebuilt = (words[nearest] * weights[..., None]).sum(axis=1)
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    assert np.sum((rebuilt - points) ** 2) < np.sum((words[nearest[:, 0]] - points) ** 2)


@pytest.mark.parametrize("features", [baselines.BagOfWords(), baselines.Sallc()])
def test_a_vocabulary_does_not_depend_on_the_test_frames(bench, features):
    training = bench.unseen.training_parts()[0]

    def with_other_test_frames(stage, describe):
        rows = bench.described(stage, describe)
        rows[~training] = rows[0] // 2
        return rows

    changed = copy.copy(bench)
    changed.described = with_other_test_frames
    before, after = (features.prepare(each)(training) for each in (bench, changed))
    np.testing.assert_allclose(before[training], after[training], atol=1e-5)
    assert not np.allclose(before[~training], after[~training])


def test_the_cnn_gives_a_row_for_each_frame(bench):
    pytest.importorskip("timm")
    features = cnn.FrozenCnn("mobilenetv3_small_050", pretrained=False).prepare(bench)(None)
    assert len(np.unique(features, axis=0)) == len(bench.samples)


def test_without_the_training_extra_the_cnn_says_so(bench, monkeypatch):
    monkeypatch.setattr(cnn, "find_spec", lambda name: None)
    with pytest.raises(NotMeasurable, match="training extra"):
        cnn.FrozenCnn().prepare(bench)
