import json

import pytest

from capsight.errors import InputError
from capsight.evaluation.scoring import score
from capsight.labels import CAPSULE_VISION_CLASSES

TRUTH = "path,label\nf/a/1.png,Ulcer\nf/a/2.png,normal\nf/b/1.png,normal\nf/b/3.png,ulcer"


@pytest.fixture
def scored(tmp_path):
    def run(predictions, truth=TRUTH):
        (tmp_path / "p.csv").write_text(predictions, encoding="utf-8")
        (tmp_path / "t.csv").write_text(truth, encoding="utf-8")
        return score(tmp_path / "p.csv", tmp_path / "t.csv").metrics

    return run


@pytest.mark.parametrize("team", ["winner", "other_team"])
def test_a_real_submission_gets_the_organizers_metrics(data, command, team):
    folder = data / "capsule-vision-2024"
    call = folder / f"{team}_predictions.xlsx", "--truth", folder / "test_data.xlsx", "--json"
    ours = json.loads(command("score", *call).stdout)
    theirs = json.loads((folder / f"{team}_metrics.json").read_bytes())
    names = {
        **{"mean_auc": "auc", "balanced_accuracy": "balanced_accuracy", "avg_f1": "f1"},
        **{"avg_precision": "precision", "avg_sensitivity": "recall"},
        "avg_specificity": "specificity",
    }
    by_class = theirs.pop("class_wise_metrics")
    assert {key: ours[names[key]] for key in theirs} == pytest.approx(theirs, abs=1e-9)
    assert len(by_class) == len(ours["per_class"])
    for name, metrics in by_class.items():
        each = ours["score_above_half"][name.lower()]
        each |= {"recall": each["sensitivity"], "f1_score": each["f1"]}
        assert {key: each[key] for key in metrics} == pytest.approx(metrics, abs=1e-9)
        assert ours["per_class"][name.lower()]["auc"] == pytest.approx(metrics["auc"], abs=1e-9)


@pytest.mark.parametrize(
    "predictions",
    [
        "path,label,score_ulcer\nf/b/3.png,normal,.3\nf/a/1.png,ulcer,.9\n"
        "f/a/2.png,normal,.1\nf/b/1.png,normal,.4",
        "File;Prediction;Score Ulcer\nD:\\x\\F\\a\\1.png;ULCER;0,9\nD:\\x\\f\\a\\2.png;Normal;0,1\n"
        "D:\\x\\f\\b\\1.png;normal;40%\nD:\\x\\f\\b\\3.png;normal;3e-1",
        "frame,source,label,abnormality,score_ulcer\n0,a/1.png,ulcer,.9,.9\n1,a/2.png,normal,.1,.1\n"
        "2,b/1.png,normal,.4,.4\n3,b/3.png,normal,.3,.3\n4,b/4.png,unreadable,,",
        "image_path,Ulcer,Normal\na/1.png,.9,.1\n2.png,.1,.9\nb/1.png,.4,.6\n3.png,.3,.7",
    ],
)
def test_predictions_score_the_same_in_any_form_and_order(scored, predictions):
    metrics = scored(predictions)
    assert (metrics["n"], metrics["accuracy"], metrics["auc"]) == (4, 0.75, 0.75)
    assert metrics["complete"]


@pytest.mark.parametrize(
    ("predictions", "cause"),
    [
        ("path,label\n1.png,ulcer", "row 2: 1.png may be f/a/1.png or f/b/1.png"),
        ("path,label\n2.png,ulcer\na/2.png,normal", "row 3: .* in row 2 already"),
        ("path,label\n9.png,ulcer", "names none of the frames"),
        ("path,label,score_ulcer\n2.png,ulcer,high\n3.png,normal,", "2 faults"),
        ("path,label\n2.png,", "row 2: the label is missing"),
        ("path,score_ulcer\n2.png,0.5", "no scores for normal"),
    ],
)
def test_predictions_that_could_be_misread_are_refused(scored, predictions, cause):
    with pytest.raises(InputError, match=cause):
        scored(predictions)


def test_another_folders_frame_is_not_taken_for_a_labelled_one(scored):
    metrics = scored("path,label\nf/a/2.png,normal\ng/c/3.png,ulcer")
    assert (metrics["n"], metrics["without_truth"]) == (1, 1)


def test_leaving_out_hard_frames_does_not_pass_for_a_full_result(tmp_path, scored, command):
    scored("path,label\nf/a/1.png,ulcer\nf/a/2.png,normal")
    result = command("score", tmp_path / "p.csv", "--truth", tmp_path / "t.csv", status=3)
    assert "No prediction for 2 of the 4" in result.stderr


def test_a_submission_goes_by_its_probabilities_and_ties_by_the_challenges_order(scored):
    header = ",".join(["image_path", *reversed(CAPSULE_VISION_CLASSES), "predicted_class"])
    rows = "a.jpg,0,.9,0,.1,0,0,0,0,0,0,Normal\nb.jpg,0,0,0,.5,0,0,0,0,.5,0,blood"
    metrics = scored(
        f"{header.replace(' ', '_')}\n{rows}", "path,label\na.jpg,ulcer\nb.jpg,bleeding"
    )
    assert metrics["accuracy"] == metrics["score_above_half"]["bleeding"]["sensitivity"] == 1
    assert "In 2 rows" in metrics["notes"][0] and "`blood` in row 3" in metrics["notes"][1]


@pytest.mark.parametrize(
    ("source", "own", "ours"),
    [
        ("kvasir-capsule", ["Blood - fresh", "Ileo-cecal valve"], ["bleeding", "normal"]),
        ("kvasir-capsule", ["Foreign Bodies", "Polyp"], ["foreign body", "tumor"]),
        ("crohnipi", ["U3-10", "N"], ["ulcer", "normal"]),
        ("wcebleedgen", ["Bleeding", "Non-bleeding"], ["bleeding", "normal"]),
    ],
)
def test_predictions_may_use_a_published_sets_own_class_names(scored, source, own, ours):
    truth = f"path,label,source\n1.png,{ours[0]},{source}\n2.png,{ours[1]},{source}"
    assert scored(f"path,label\n1.png,{own[0]}\n2.png,{own[1]}", truth)["accuracy"] == 1
    metrics = scored(f"path,{own[0]},{own[1]}\n1.png,.8,.2\n2.png,.3,.7", truth)
    assert (metrics["accuracy"], metrics["auc"]) == (1, 1)


def test_kinds_of_one_class_add_up_and_a_class_that_the_truth_lacks_can_win(scored):
    truth = "path,label,source\n1.png,normal,kvasir-capsule\n2.png,ulcer,kvasir-capsule"
    table = "path,Normal clean mucosa,Pylorus,Ulcer,Erosion\n1.png,.1,.8,.1,0\n2.png,.2,0,.3,.5"
    each = scored(table, truth)["per_class"]
    assert (each["normal"]["auc"], each["normal"]["sensitivity"]) == (1, 1)
    assert each["ulcer"]["sensitivity"] == 0


def test_a_row_that_is_repeated_whole_counts_once(scored):
    metrics = scored("path,label\nf/a/2.png,normal\nf/a/2.png,normal")
    assert (metrics["n"], metrics["without_truth"]) == (1, 0)
