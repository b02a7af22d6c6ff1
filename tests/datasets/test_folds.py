import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from capsight.datasets.folds import group_folds, random_folds

FRAMES = st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 7)), min_size=1, max_size=40)


@settings(max_examples=200)
@given(FRAMES, st.integers(2, 6), st.integers(0, 3))
def test_no_group_is_split_and_every_training_part_has_every_class(frames, n, seed):
    labels, groups = map(np.array, zip(*frames, strict=True))
    folds = group_folds(labels, groups, n, seed)
    assert folds.max() < n
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert all(set(labels[folds != fold]) == set(labels) for fold in range(folds.max() + 1))


def test_only_the_group_of_a_one_group_class_stays_in_training():
    labels = ["normal", "ulcer"] * 6 + ["tumor", "normal"]
    groups = np.repeat(np.arange(7), 2)
    folds = group_folds(labels, groups, 3)
    assert np.bincount(folds[:12]).tolist() == [4, 4, 4]
    assert folds[12:].tolist() == [-1, -1]


def test_random_folds_are_stratified_and_follow_their_seed():
    labels = np.array(["normal"] * 70 + ["ulcer"] * 20)
    folds = random_folds(labels, 10)
    assert np.bincount(folds[:70]).tolist() == [7] * 10
    assert np.bincount(folds[70:]).tolist() == [2] * 10
    assert np.array_equal(folds, random_folds(labels, 10))
    assert not np.array_equal(folds, random_folds(labels, 10, seed=1))
