import csv

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from capsight.errors import InputError
from capsight.evaluation.capsule_vision import HEADER, write_submission
from capsight.evaluation.scoring import score

STUDY = {
    "names": ["=1+1.jpg", "2.jpg", "3.jpg", "4.jpg"],
    "diseases": ["bleeding", "tumor", "edema"],
    "labels": ["tumor", "normal", "edema", "unreadable"],
    "abnormality": [0.9, 0.2, 0.8, np.nan],
    "scores": [[0.2, 0.7, 0], [0.1, 0.1, 0], [0.15, 0.05, 0.6], [np.nan] * 3],
}


def test_a_submission_has_probabilities_that_add_up_and_hides_no_frame_as_normal(tmp_path):
    remarks = write_submission(tmp_path / "s.xlsx", **STUDY)
    sheet = openpyxl.load_workbook(tmp_path / "s.xlsx").active
    header, *rows = sheet.values
    assert [row[-1] for row in rows] == ["Polyp", "Normal", "Bleeding", "Angioectasia"]
    assert [sum(row[1:-1]) for row in rows] == pytest.approx([1] * 4)
    probabilities = {name: value for name, value in zip(header, rows[0], strict=True) if value != 0}
    assert [probabilities[name] for name in ("Bleeding", "Polyp", "Normal")] == [0.2, 0.7, 0.1]
    assert (sheet["A2"].value, sheet["A2"].data_type) == ("=1+1.jpg", "s")
    assert all(word in " ".join(remarks) for word in ("edema", "Unreadable", "Angioectasia"))


@given(st.integers(0, 1000))
def test_the_organizers_rule_gives_each_frame_its_label_and_no_unread_one_normal(
    tmp_path_factory, seed
):
    rng, path = np.random.default_rng(seed), tmp_path_factory.mktemp("submission") / "s.csv"
    theirs = {"fresh blood": "Bleeding", "ulcer": "Ulcer", "tumor": "Polyp"}
    abnormality = np.append(rng.random(30).round(1), np.nan)
    scores = rng.dirichlet([2, 2, 2], 31) * abnormality[:, None]
    labels = np.where(abnormality < 0.5, "normal", np.array([*theirs])[scores.argmax(axis=1)])
    labels = [*labels[:-1], "unreadable"]
    write_submission(path, [f"{i}.jpg" for i in range(31)], [*theirs], labels, abnormality, scores)
    _, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    probabilities = np.array([row[1:-1] for row in rows], dtype=float)
    highest = [HEADER[1 + i] for i in probabilities.argmax(axis=1)]
    assert highest == [row[-1] for row in rows]
    assert highest == [*(theirs.get(label, "Normal") for label in labels[:-1]), "Angioectasia"]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)


def test_the_header_is_that_of_a_real_submission(data):
    path = data / "capsule-vision-2024" / "winner_predictions.xlsx"
    with path.open("rb") as file:
        assert next(openpyxl.load_workbook(file, read_only=True).active.values) == HEADER


@pytest.mark.parametrize("name", ["s.xlsx", "s.csv"])
def test_score_reads_what_is_written(tmp_path, name):
    write_submission(tmp_path / name, **STUDY)
    truth = "path,label\n=1+1.jpg,tumor\n2.jpg,normal\n3.jpg,bleeding\n4.jpg,normal"
    (tmp_path / "t.csv").write_text(truth, encoding="utf-8")
    metrics = score(tmp_path / name, tmp_path / "t.csv").metrics
    assert (metrics["n"], metrics["accuracy"]) == (4, 0.75)
    assert "organizers" not in " ".join(metrics["notes"])


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("s.json", {}, "xlsx"),
        ("s.xlsx", {"names": ["1.jpg"] * 4}, "two frames are named 1.jpg"),
        ("s.xlsx", {"diseases": ["a", "b", "edema"]}, "none of the model's diseases"),
    ],
)
def test_an_impossible_submission_is_refused(tmp_path, name, change, cause):
    with pytest.raises(InputError, match=cause):
        write_submission(tmp_path / name, **STUDY | change)
