import numpy as np
import pytest

import capsight
from capsight.frames.synthetic import synthetic_frame

LABELS = ["normal", "bleeding", "ulcer", "tumor"] * 10
FRAMES, MASKS = zip(*(synthetic_frame(x, 700 + i, 96) for i, x in enumerate(LABELS)), strict=True)


@pytest.fixture(scope="module")
def model(drawn_model):
    return capsight.load_model(drawn_model)


def test_unseen_frames_get_their_labels_for_any_number_of_workers(model):
    predictions = model.predict(iter(FRAMES), workers=1)
    assert [prediction.label for prediction in predictions] == LABELS
    assert model.predict(np.array(FRAMES), workers=5) == predictions
    for found in predictions:
        assert (found.abnormality > 0.5) == (found.label != "normal")
        assert sum(found.scores.values()) == pytest.approx(found.abnormality)


def test_a_verdict_does_not_depend_on_the_other_frames(model):
    alone = [model.predict([frame])[0].abnormality for frame in FRAMES[:8]]
    assert [found.abnormality for found in model.predict(FRAMES)[:8]] == pytest.approx(alone, 1e-9)


@pytest.mark.parametrize("level", [0, 16, 128, 255])
def test_a_blank_frame_is_never_normal(model, level):
    blank, seen = model.predict([np.full((96, 96, 3), level, np.uint8), FRAMES[1]])
    assert (blank.label, blank.abnormality, blank.scores) == ("unreadable", None, {})
    assert seen.label == "bleeding"


def test_two_heads_share_the_higher_scores_and_the_outline_is_on_the_right_one(model):
    left, right = (synthetic_frame(label, 3, 192)[0] for label in ("normal", "bleeding"))
    both, apart = model.predict([np.hstack([left, right]), right])
    assert both.label == "bleeding"
    assert both.scores["bleeding"] == pytest.approx(apart.scores["bleeding"], abs=0.02)
    outline = model.outline(np.hstack([left, right]), "bleeding")
    assert outline[:, 192:].any()
    assert not outline[:, :192].any()


def test_the_outline_is_the_lesion(model):
    outline = model.outline(FRAMES[1], "bleeding")
    assert (outline & MASKS[1]).sum() / (outline | MASKS[1]).sum() > 0.7


def test_one_frame_in_place_of_a_list_is_explained(model):
    with pytest.raises(capsight.InputError, match="list of frames"):
        model.predict(FRAMES[0])
