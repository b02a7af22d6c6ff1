import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from capsight.evaluation.metrics import intervals, measure, resamples, roc_curve

CLASSES = ["bleeding", "normal", "ulcer"]


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@given(st.integers(0, 10_000), st.integers(3, 60))
def test_figures_match_scikit_learn(seed, n):
    rng = np.random.default_rng(seed)
    truth = np.array([*CLASSES, *rng.choice(CLASSES, n)])
    labels = np.where(rng.random(n + 3) < 0.5, truth, rng.choice([*CLASSES, "tumor"], n + 3))
    scores = {name: rng.integers(0, 5, n + 3) / 4 for name in CLASSES}
    macro = reference.precision_recall_fscore_support(
        truth, labels, labels=CLASSES, average="macro", zero_division=0
    )
    expected = {
        **dict(zip(("precision", "recall", "f1"), macro, strict=False)),
        "accuracy": reference.accuracy_score(truth, labels),
        "balanced_accuracy": reference.balanced_accuracy_score(truth, labels),
        "mcc": reference.matthews_corrcoef(truth, labels),
        "auc": np.mean([reference.roc_auc_score(truth == c, scores[c]) for c in CLASSES]),
    }
    metrics = measure(truth, labels, scores)
    assert {key: metrics[key] for key in expected} == pytest.approx(expected)
    for name in CLASSES:
        specificity = reference.recall_score(truth != name, labels != name)
        assert metrics["per_class"][name]["specificity"] == pytest.approx(specificity)


def test_unreadable_is_a_mistake_in_every_figure_but_no_false_alarm():
    truth = ["ulcer", "ulcer", "normal", "normal"]
    labels = ["ulcer", "unreadable", "normal", "unreadable"]
    metrics = measure(truth, labels, {"ulcer": [0.9, np.nan, 0.1, np.nan]})
    ulcer, lesion = metrics["per_class"]["ulcer"], metrics["any_lesion"]
    assert metrics["accuracy"] == ulcer["sensitivity"] == ulcer["specificity"] == 0.5
    assert lesion["accuracy"] == lesion["sensitivity"] == lesion["specificity"] == 0.5
    assert ulcer["auc"] == 0.25
    assert (metrics["unreadable"], metrics["false_alarms_per_1000"]) == (2, 0)


def test_naming_the_wrong_disease_still_finds_a_lesion():
    metrics = measure(["ulcer", *["normal"] * 4], ["tumor", "ulcer", *["normal"] * 3])
    assert metrics["per_class"]["ulcer"]["sensitivity"] == 0
    assert metrics["any_lesion"]["sensitivity"] == 1
    assert metrics["false_alarms_per_1000"] == 250


def test_copies_of_a_frame_do_not_narrow_an_interval_by_group():
    truth, labels = ["normal"] * 100, ["normal"] * 80 + ["ulcer"] * 20
    groups = np.repeat(np.arange(100), 25)
    columns = np.repeat(truth, 25), np.repeat(labels, 25), None
    binomial = 0.8 + np.array([-1.96, 1.96]) * np.sqrt(0.8 * 0.2 / 100)
    assert intervals(*columns, groups)["accuracy"] == pytest.approx(binomial, abs=0.015)
    assert np.ptp(intervals(*columns, [None] * 2500)["accuracy"]) < np.ptp(binomial) / 4


def test_a_class_from_one_group_has_no_interval():
    truth = ["tumor", "tumor", "normal", "normal"]
    bounds = intervals(truth, ["tumor", *["normal"] * 3], None, ["a", "a", "b", "c"])["per_class"]
    assert bounds["tumor"]["sensitivity"] is None
    assert bounds["normal"]["sensitivity"] == [1, 1]


def test_a_resample_that_lacks_a_hard_class_does_not_raise_the_interval():
    truth = ["tumor", *["normal"] * 20]
    bounds = intervals(truth, ["normal"] * 21, None, range(21))
    assert bounds["balanced_accuracy"] == [0.5, 0.5]


@given(st.integers(0, 10_000), st.integers(0, 200), st.sampled_from([2, 20, 10_000]))
def test_the_plotted_curve_is_scikit_learns(seed, n, levels):
    rng = np.random.default_rng(seed)
    positive = np.array([True, False, *(rng.random(n) < 0.3)])
    score = np.round(levels * (rng.random(n + 2) + 0.3 * positive))
    ours = np.transpose(roc_curve(positive, score))
    theirs = np.transpose(reference.roc_curve(positive, score, drop_intermediate=False)[:2])
    assert np.isclose(ours[:, None], theirs).all(axis=2).any(axis=1).all()
    assert reference.auc(*ours.T) == pytest.approx(reference.roc_auc_score(positive, score))


def best_sensitivity(positive, score, percent, weights=None):
    false, true, _ = reference.roc_curve(
        positive, score, sample_weight=weights, drop_intermediate=False
    )
    return true[false <= 1 - percent / 100 + 1e-12].max()


@given(st.integers(0, 10_000), st.integers(3, 300), st.sampled_from([2, 20, 10_000]))
def test_sensitivity_at_a_specificity_is_on_scikit_learns_curve(seed, n, levels):
    rng = np.random.default_rng(seed)
    truth = np.array([*CLASSES, *rng.choice(CLASSES, n)])
    scores = {c: np.round(levels * (rng.random(n + 3) + 0.3 * (truth == c))) for c in CLASSES}
    metrics = measure(truth, truth, scores)
    for percent in (95, 98):
        key = f"sensitivity_at_{percent}_specificity"
        expected = best_sensitivity(truth != "normal", -scores["normal"], percent)
        assert metrics["any_lesion"][key] == pytest.approx(expected)
        for c in CLASSES:
            expected = best_sensitivity(truth == c, scores[c], percent)
            assert metrics["per_class"][c][key] == pytest.approx(expected)


def test_exactly_95_percent_is_enough_and_an_unreadable_normal_frame_uses_it_up():
    truth, score = ["ulcer", *["normal"] * 20], [0.8, 0.9, *[0.1] * 19]
    metrics = measure(truth, truth, {"ulcer": score})["per_class"]["ulcer"]
    assert (metrics["sensitivity_at_95_specificity"], metrics["sensitivity_at_98_specificity"]) == (
        1,
        0,
    )
    metrics = measure(truth, truth, {"ulcer": [*score[:-1], np.nan]})["per_class"]["ulcer"]
    assert metrics["sensitivity_at_95_specificity"] == 0


def test_an_interval_from_counts_by_group_is_that_of_resampled_frames():
    rng = np.random.default_rng(0)
    groups, sick = np.arange(300) // 30, rng.random(300) < 0.3
    truth, score = np.where(sick, "ulcer", "normal"), np.round(rng.random(300) + 0.4 * sick, 1)
    each = [best_sensitivity(sick, score, 95, weights) for weights in resamples(groups)]
    found = intervals(truth, truth, {"normal": -score}, groups)["any_lesion"]
    assert found["sensitivity_at_95_specificity"] == pytest.approx(np.percentile(each, [2.5, 97.5]))


def test_a_frame_with_two_diseases_is_right_under_either_and_positive_for_both():
    truth = [("bleeding", "ulcer"), ("bleeding", "ulcer"), "ulcer", "normal"]
    metrics = measure(truth, ["ulcer", "bleeding", "ulcer", "normal"], {"ulcer": [3, 1, 4, 2]})
    ulcer = metrics["per_class"]["ulcer"]
    assert (metrics["n"], metrics["any_lesion"]["n"], ulcer["n"]) == (4, 3, 3)
    assert metrics["accuracy"] == metrics["mcc"] == ulcer["specificity"] == ulcer["precision"] == 1
    assert ulcer["sensitivity"] == ulcer["auc"] == pytest.approx(2 / 3)
