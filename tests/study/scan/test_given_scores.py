import csv
import json

import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st

import capsight
from capsight.datasets.frame_scores import read_frame_scores
from capsight.frames.synthetic import synthetic_frame
from capsight.reports.formats import write_report
from capsight.review.session import ReadingSession
from tests.frames.writers import write_dicom, write_video

LABELS = ["normal", "bleeding", "normal", "ulcer"]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    images = [synthetic_frame("normal", seed, 96)[0] for seed in range(4)]
    return write_video(tmp_path_factory.mktemp("given") / "h264.mp4", images)


def scanned(recording, tmp_path, text):
    (tmp_path / "scores.csv").write_text(text, encoding="utf-8")
    return capsight.scan(recording, tmp_path / "study", scores=tmp_path / "scores.csv")


@pytest.mark.parametrize(
    "text",
    [
        "frame,score_bleeding,score_ulcer\n0,.1,0\n1,.9,.1\n2,0,.1\n3,.2,.8",
        "frame,label,abnormality\n3,ulcer,.8\n2,normal,.1\n1,bleeding,.9\n0,normal,.1",
        "Run 7\n\nFrame No;Normal;Bleeding;Ulcer\n"
        "0;0,9;0,1;0\n1;10%;90%;0\n\n2.0;0,9;0;0,1\n3;0,2;0;0,8",
        "frame,class,confidence\n0,Pylorus,.9\n1,bleeding,.9\n2,No finding,.9\n3,ulcer,.8",
        "frame,label,score\n0,normal,.1\n1,bleeding,.9\n2,normal,.1\n3,ulcer,.8",
        "frame,label,conf\n0,normal,.9\n1,ulcer,.3\n1,bleeding,.9\n2,normal,.9\n3,ulcer,.8",
        "video,frame,fold,bleeding,ulcer\nother,1,1,0,1\nH264,0,1,.1,0\nh264,1,1,.9,0\n"
        "C:\\v\\h264.mp4,2,1,.1,0\nh264,3,1,0,.8\nother,9,1,1,1",
    ],
)
def test_tables_of_many_shapes_give_one_study(text, video, tmp_path):
    study = scanned(video, tmp_path, text)
    assert study.complete
    assert study.predictions()["label"] == LABELS
    assert study.predictions()["abnormality"].tolist() == [0.1, 0.9, 0.1, 0.8]
    found = [(f.label, f.key_frame, f.score) for f in study.findings()]
    assert found == [("bleeding", 1, 0.9), ("ulcer", 3, 0.8)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,label\n1,normal\n4,ulcer", "Count frames from 0"),
        ("frame,label\n-1,ulcer", "row 2: `-1` is no frame's number"),
        ("frame,score_ulcer\n0,.1\n1,3.2", "row 3: score_ulcer is 3.2"),
        ("frame,score_ulcer\n0,\n1,.2", "row 2: score_ulcer is empty"),
        ("frame,label\n0,1", "is a number"),
        ("frame,label\n0,ulcer\n0,normal", "another prediction"),
        ("frame,label\n0," + "x" * 41, "limit"),
        ("frame,note\n0,hello", "no predictions"),
        ("path,label\n0.png,ulcer", "Add a `frame` column"),
        ("video,frame,label\nother.mp4,0,ulcer", "is about other.mp4"),
        ("image_id,label\n0,ulcer", "`frame` or `path`"),
    ],
)
def test_an_ambiguous_table_is_refused_and_starts_nothing(text, cause, video, tmp_path):
    with pytest.raises(capsight.InputError, match=cause):
        scanned(video, tmp_path, text)
    assert not (tmp_path / "study").exists()


def test_a_frame_with_no_row_is_never_normal(video, tmp_path, command):
    (tmp_path / "few.csv").write_text("frame,angiodysplasia\n0,0.01\n2,0.7")
    out = tmp_path / "study"
    told = command("scan", video, "--scores", tmp_path / "few.csv", "--out", out, status=3)
    assert "leaves out 2 of 4 frames" in told.stdout
    labels = capsight.Study.open(out).predictions()["label"]
    assert labels == ["normal", "unreadable", "angiodysplasia", "unreadable"]
    assert not json.loads((out / "findings.json").read_text())["complete"]


def test_files_are_paired_by_name_and_only_a_lesion_stands_on_a_black_frame(draw_frames, tmp_path):
    folder = draw_frames(tmp_path / "frames", ["normal", None, None])
    text = (
        "image_path,label\nD:\\x\\2.PNG,polyp\nD:\\x\\1.png,normal\nD:\\x\\0.png,normal\n9.png,worm"
    )
    study = scanned(folder, tmp_path, text)
    assert study.predictions()["label"] == ["normal", "unreadable", "polyp"]
    assert [found.key_frame for found in study.findings()] == [2]


def test_a_scans_own_table_gives_it_back_and_the_study_can_be_read(
    drawn_model, draw_frames, tmp_path, command
):
    folder = draw_frames(tmp_path / "frames", [*LABELS, None, "tumor"])
    first = capsight.scan(folder, tmp_path / "first", drawn_model)
    study = capsight.scan(folder, tmp_path / "study", scores=first.path / "frames.csv")
    for name in ("frames.csv", "findings.csv"):
        assert (study.path / name).read_text() == (first.path / name).read_text()
    with (study.path / "findings.csv").open() as file:
        listed = [(row["label"], int(row["key_frame"])) for row in csv.DictReader(file)]
    assert listed == [(found.label, found.key_frame) for found in study.findings()] != []
    session = ReadingSession(study.path)
    with session.reading as reading:
        assert "table of scores" in dict(session.constants()["model"])["Model"]
        assert reading.outline(reading.state().findings[0], listed[0][1]) is None
    for suffix in ("pdf", "html"):
        write_report(study.path, tmp_path / f"report.{suffix}")
    assert "table of scores" in (tmp_path / "report.html").read_text(encoding="utf-8")
    with pytest.raises(capsight.InputError, match="--rescan"):
        capsight.scan(folder, study.path, drawn_model)
    assert capsight.scan(folder, study.path, drawn_model, rescan=True).model()


def test_scores_for_a_dicom_recording_give_a_dicom_report(tmp_path):
    images = [synthetic_frame(label, seed, 96)[0] for seed, label in enumerate(LABELS)]
    recording = write_dicom(tmp_path / "capsule.dcm", images)
    study = scanned(recording, tmp_path, "frame,ulcer\n0,0\n1,0\n2,0\n3,0.9")
    write_report(study.path, tmp_path / "report.dcm")
    assert "ulcer" in str(pydicom.dcmread(tmp_path / "report.dcm")).lower()


@given(st.lists(st.lists(st.integers(0, 100), min_size=3, max_size=3), min_size=1, max_size=6))
def test_beside_a_normal_column_the_highest_score_decides(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("table") / "scores.csv"
    lines = [f"{n},{a}%,{b}%,{c}%" for n, (a, b, c) in enumerate(rows)]
    path.write_text("\n".join(["frame,erosion,worms,normal", *lines]))
    names = ("erosion", "worms", "normal")
    assert read_frame_scores(path).labels == [names[row.index(max(row))] for row in rows]
