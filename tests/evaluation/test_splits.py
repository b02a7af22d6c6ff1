from pathlib import Path

import pytest

from capsight.datasets.sample import Sample
from capsight.errors import InputError
from capsight.evaluation.splits import split_samples


def frames(*rows):
    """Each row is "label group fold", with a dash for what is not given."""
    cells = [[None if word == "-" else word for word in row.split()] for row in rows]
    return [Sample(Path(f"{i}"), f"{i}", c[0], c[1], fold=c[2]) for i, c in enumerate(cells)]


SOUND = ["normal a 0", "ulcer a 0", "normal b 1", "ulcer b 1"]


def test_the_fold_column_is_followed_and_a_class_in_one_fold_stays_in_training():
    split = split_samples(frames(*SOUND, "tumor c 1", "normal c 1", "ulcer d -"), "fold", None, 0)
    assert split.folds == ["0", "0", "1", "1", None, None, None]
    assert list(split.not_measurable) == ["tumor"]
    assert split.unseen_groups and not split.notes


def test_one_fold_can_be_tested_alone():
    assert split_samples(frames(*SOUND), "fold", None, 0, ["1"]).folds == [None, None, "1", "1"]


@pytest.mark.parametrize(
    ("kind", "rows", "warning"),
    [
        ("random", SOUND, "The split is random"),
        ("group", ["normal - -", "ulcer - -"] * 2, "The frames have no groups"),
        ("group", [*SOUND, "ulcer - -"], "1 tested frames have no groups"),
        ("fold", [*SOUND, "ulcer a 1"], "such as a, lie in several folds"),
    ],
)
def test_a_split_that_can_leak_says_so(kind, rows, warning):
    split = split_samples(frames(*rows), kind, None, 0)
    assert not split.unseen_groups
    assert warning in split.notes[0] and "will inflate the result" in split.notes[0]


@pytest.mark.parametrize(
    ("kind", "rows", "only", "cause"),
    [
        ("patient", SOUND, [], "Choose one of: group, fold, random"),
        ("fold", ["normal a -", "ulcer b -"] * 2, [], "needs a `fold` column"),
        ("fold", SOUND, ["7"], "The folds are: 0, 1"),
        ("group", ["normal a -", "ulcer b -"] * 2, [], "No group can be left out"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(kind, rows, only, cause):
    with pytest.raises(InputError, match=cause):
        split_samples(frames(*rows), kind, None, 0, only)
