import pickle

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from capsight import HierarchicalSVC, InputError, MldaFeatures
from capsight.frames.synthetic import synthetic_frame

LABELS = ["normal", "bleeding", "ulcer"] * 8
FRAMES, MASKS = zip(*(synthetic_frame(x, i, 48) for i, x in enumerate(LABELS)), strict=True)


def test_features_follow_the_published_order():
    features = MldaFeatures(color_space="rgb").fit(FRAMES, masks=MASKS)
    image = FRAMES[1][12:36, 12:36] | 64  # no border, so every pixel counts
    found = features.transform([image]).reshape(16, 3, 2)
    region = image[image @ features.coef_[2] + features.intercept_[2] > 0]
    np.testing.assert_allclose(found[2], np.c_[region.mean(axis=0), region.std(axis=0)])
    assert features.get_feature_names_out()[2 * 6 + 3] == "lda2_G_deviation"


def test_it_works_in_a_pipeline_and_a_search_and_can_be_pickled():
    grid = {"mldafeatures__color_space": ["rgb", "hsv"], "hierarchicalsvc__C": [1, 8]}
    search = GridSearchCV(make_pipeline(MldaFeatures(), HierarchicalSVC()), grid, cv=2)
    search.fit(np.array(FRAMES), LABELS, mldafeatures__masks=list(MASKS))
    assert search.best_score_ > 0.9
    assert pickle.loads(pickle.dumps(search)).predict(FRAMES).tolist() == LABELS


@pytest.mark.parametrize(
    ("options", "frames", "masks", "message"),
    [
        ({}, FRAMES, None, "masks="),
        ({}, FRAMES, [mask[:30] for mask in MASKS], "but its frame"),
        ({}, [frame / 255 for frame in FRAMES], MASKS, "uint8"),
        ({"pdf": "cauchy"}, FRAMES, MASKS, "rician"),
        ({"color_space": "xyz"}, FRAMES, MASKS, "ycbcr"),
    ],
)
def test_a_wrong_call_says_what_was_expected(options, frames, masks, message):
    with pytest.raises(InputError, match=message):
        MldaFeatures(**options).fit(frames, masks=masks)
