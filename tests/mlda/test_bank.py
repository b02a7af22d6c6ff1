from collections import Counter

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from capsight.datasets.masks import read_mask
from capsight.datasets.reading import read_datasets
from capsight.errors import InputError
from capsight.frames.field_of_view import field_of_view
from capsight.frames.images import read_image
from capsight.frames.synthetic import synthetic_frame
from capsight.mlda.bank import fit_bank
from capsight.mlda.color_spaces import COLOR_SPACES

EXAMPLE = synthetic_frame("bleeding", 0, 48)


@pytest.fixture(scope="module")
def real_examples(data):
    samples = [s for s in read_datasets([data / "four-class.csv"]) if s.mask][::250]
    images = [read_image(sample.path) for sample in samples]
    return [(i, read_mask(s, i.shape)) for s, i in zip(samples, images, strict=True)]


@pytest.mark.parametrize(("space", "equal"), [*((s, False) for s in COLOR_SPACES), ("lab", True)])
def test_each_lda_agrees_with_scikit_learn(real_examples, space, equal):
    labels = ["a"] * len(real_examples)
    bank = fit_bank(real_examples.__getitem__, labels, color_space=space, equal_priors=equal)
    assert len(bank) == len(real_examples)
    lda = LinearDiscriminantAnalysis(priors=[0.5, 0.5] if equal else None)
    for model, (image, mask) in enumerate(real_examples):
        seen = field_of_view(image).mask()
        values = COLOR_SPACES[space].convert(image[seen])
        expected = lda.fit(values, mask[seen]).decision_function(values)
        found = values @ bank.coef[model] + bank.intercept[model]
        np.testing.assert_allclose(found, expected, rtol=0.01, atol=0.01)


def test_bank_is_shared_evenly_as_far_as_masks_go():
    bank = fit_bank(lambda _: EXAMPLE, ["a"] * 50 + ["b"] * 30 + ["c"] * 2, size=20)
    assert Counter(bank.diseases) == {"a": 9, "b": 9, "c": 2}


def test_bank_draws_from_every_group_and_reads_no_more_than_it_keeps():
    groups, read = ["large"] * 97 + ["x", "y", "z"], []
    fit_bank(lambda i: read.append(groups[i]) or EXAMPLE, ["a"] * 100, groups, size=4)
    assert sorted(read) == ["large", "x", "y", "z"]


@pytest.mark.parametrize("fill", [False, True])
def test_masks_that_separate_nothing_are_refused(fill):
    with pytest.raises(InputError, match="mask"):
        fit_bank(lambda _: (EXAMPLE[0], np.full((48, 48), fill)), ["a"])


def test_a_lesion_of_one_flat_color_is_its_own_region():
    image, mask = np.full((40, 40, 3), (200, 130, 90), np.uint8), np.zeros((40, 40), bool)
    mask[10:20, 15:30] = True
    image[mask] = 150, 10, 10
    assert (fit_bank(lambda _: (image, mask), ["a"]).region(image, 0) == mask).all()
