import csv
import json

import numpy as np
import pytest

import capsight
from capsight.errors import InputError
from capsight.evaluation.metrics import resamples
from capsight.files import write_csv
from tests.evaluation.made_studies import made_study

TRUTH = np.array(["normal", "ulcer"] * 50)
GROUPS = np.arange(100) // 10
ODD_NAME = "=_$x$ & 'y"


@pytest.fixture
def result(tmp_path):
    """result(name, wrong) is a folder as `evaluate` leaves it, with those frames miscalled."""

    def make(name, wrong=(), frames=range(100), truth=TRUTH):
        sick = (TRUTH == "ulcer") ^ np.isin(range(100), wrong)
        rows = (
            [
                f"{i}.png",
                str(truth[i]),
                GROUPS[i],
                None,
                TRUTH[int(sick[i])],
                *[0.1 + 0.8 * sick[i]] * 2,
            ]
            for i in frames
        )
        header = "path", "truth", "group", "fold", "label", "abnormality", "score_ulcer"
        write_csv(tmp_path / name / "predictions.csv", header, rows)
        return tmp_path / name

    return make


def difference(comparison, metric):
    return next(row for row in comparison.differences if row["metric"] == metric)


def test_a_difference_is_paired_by_group_whatever_the_order_of_the_rows(result):
    hard, few = range(30), range(30, 100, 10)
    comparison = capsight.compare(
        [result("a", [*hard, *few]), result("b", hard, range(99, -1, -1))]
    )
    (a, b), row = comparison.models, difference(comparison, "accuracy")
    assert (a["accuracy"], b["accuracy"], row["model"], row["against"]) == (0.63, 0.7, "b", "a")
    drawn = [np.average(np.isin(range(100), few), weights=w) for w in resamples(GROUPS)]
    assert [row["difference_low"], row["difference_high"]] == pytest.approx(
        np.percentile(drawn, [2.5, 97.5])
    )
    assert row["difference_low"] > 0 and b["accuracy_low"] < a["accuracy"]


def test_the_command_writes_each_file_once_and_names_stay_text(result, tmp_path, command):
    folders = result(ODD_NAME), result("x/results", [1]), result("y/results", [2, 3])
    (folders[1] / "metrics.json").write_text('{"notes": ["Inflated."]}', encoding="utf-8")
    call = "compare", *folders, "--out", tmp_path / "out"
    assert "x/results: Inflated." in command(*call).stderr
    with (tmp_path / "out" / "comparison.csv").open(encoding="utf-8") as file:
        rows = [(row["model"], float(row["accuracy"])) for row in csv.DictReader(file)]
    assert rows == [(f"'{ODD_NAME}", 1), ("x/results", 0.99), ("y/results", 0.98)]
    assert "=_$x$ &amp; " in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "=_$x$ &amp; " in (tmp_path / "out" / "comparison.svg").read_text(encoding="utf-8")
    assert "--force" in command(*call, status=2).stderr
    printed = json.loads(command(*call, "--force", "--json").stdout)
    assert len({(row["model"], row["against"]) for row in printed["differences"]}) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_results_on_different_frames_are_compared_on_those_that_they_share(result, order):
    metrics = capsight.compare(
        [result("a", [0]), result("b", frames=range(20, 100))][::order]
    ).metrics
    assert [(row["n"], row["accuracy"]) for row in metrics["models"]] == [(80, 1)] * 2
    assert not metrics["complete"] and "a has 100" in metrics["notes"][0]


def test_results_that_cannot_be_compared_are_refused(result, tmp_path):
    one = result("a", frames=range(50))
    (tmp_path / "p.csv").write_text("path,label\n0.png,normal", encoding="utf-8")
    (tmp_path / "q.csv").write_text("path,label\n1.png,normal", encoding="utf-8")
    for results, cause in (
        ([one, result("b", truth=TRUTH[::-1])], "0.png is ulcer in b, but normal in"),
        ([one, result("c", frames=range(50, 100))], "names none of the"),
        ([one, tmp_path / "p.csv", tmp_path / "q.csv"], "share no frames"),
        ([tmp_path / "p.csv", tmp_path / "q.csv"], "add --truth"),
        ([one, one], "two or more"),
        (one, "two or more"),
    ):
        with pytest.raises(InputError, match=cause):
            capsight.compare(results)


def test_a_table_without_scores_has_no_auc_to_compare(result, tmp_path):
    write_csv(tmp_path / "p.csv", ["path", "label"], ([f"{i}.png", "normal"] for i in range(100)))
    comparison = capsight.compare([tmp_path / "p.csv", result("a")], tmp_path / "out")
    assert difference(comparison, "accuracy")["difference"] == 0.5
    assert difference(comparison, "any_lesion.auc")["difference"] is None


@pytest.fixture
def cohorts(tmp_path):
    for video in "abc":
        made_study(tmp_path / "one" / video, f"{video}.mp4", 50, [(9, 9, 9), (1, 1, 1)])
    made_study(tmp_path / "two" / "z", "a.mp4", 50, [(1, 1, 1)])
    rows = "".join(f"\n{video},1,2,ulcer" for video in "abc")
    (tmp_path / "t.csv").write_text(f"video,first_frame,last_frame,label{rows}", encoding="utf-8")
    return [tmp_path / "one", tmp_path / "two"]


def test_studies_are_compared_by_lesion_on_the_recordings_that_they_share(cohorts, tmp_path):
    made_study(tmp_path / "two" / "y", "b.mp4", 20, finished=False)
    comparison = capsight.compare(cohorts, tmp_path / "out", truth=tmp_path / "t.csv")
    assert [(row["n"], row["accuracy"]) for row in comparison.models] == [(100, 0.96), (100, 0.66)]
    row = difference(comparison, "lesions.sensitivity")
    assert (row["difference"], row["difference_low"], row["difference_high"]) == (-0.5, -1, 0)
    assert comparison.froc[-1] == {
        "model": "two",
        "sensitivity": 0.5,
        "false_findings_per_study": 0,
    }
    assert "one has 3, two has 2" in comparison.metrics["notes"][0]


def test_two_recordings_of_one_name_are_not_compared(cohorts, tmp_path):
    made_study(tmp_path / "two" / "y", "b.mp4", 50, input_fingerprint="another")
    with pytest.raises(InputError, match="not of the same recording"):
        capsight.compare(cohorts, truth=tmp_path / "t.csv")
