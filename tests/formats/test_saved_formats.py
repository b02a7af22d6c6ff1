"""What each released format saved still opens whole, with the values that it had then.

The folders beside this file were made from synthetic frames. They must never be made again.
"""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from capsight.frames.images import read_image
from capsight.models import container
from capsight.models.file import load_model
from capsight.study import record
from capsight.study.decisions import read_decisions, read_outlines
from capsight.study.folder import Study
from capsight.study.reading import edits
from capsight.study.reading.journal import Action
from capsight.study.reading.reading import Reading
from capsight.study.scan import checkpoint
from capsight.study.scanning import scan
from tests.copying import copy_folder

SAVED = sorted(Path(__file__).parent.glob("version-*"))


@pytest.fixture(params=SAVED, ids=lambda path: path.name)
def saved(request, tmp_path):
    return copy_folder(request.param, tmp_path / request.param.name)


@pytest.fixture
def expected(saved):
    return json.loads((saved / "expected.json").read_text())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def holds(values, then):
    """Whether they have all that was written down then. Later releases may add keys."""
    if isinstance(then, dict):
        return all(holds({str(k): v for k, v in values.items()}[key], then[key]) for key in then)
    if isinstance(then, list):
        return len(values) == len(then) and all(map(holds, values, then))
    return values == then


def assert_rows(study, then, tolerance=0):
    table = study.table()
    assert (table.label, table.time_s.tolist()) == (then["label"], then["time_s"])
    written = np.array(then["abnormality"], float)
    assert np.allclose(table.abnormality, written, rtol=0, atol=tolerance, equal_nan=True)
    assert study.column("descriptor")["codes"].any(axis=1).tolist() == (~table.unreadable).tolist()


def test_the_current_formats_have_a_saved_example():
    assert SAVED[-1].name == f"version-{max(record.VERSION, container.VERSION)}"


@pytest.mark.parametrize("name", ["network", "taught"])
def test_a_model_predicts_and_outlines_as_it_did(saved, expected, name):
    model = load_model(saved / f"{name}.capsight")
    for probe, then in expected[name].items():
        image = read_image(SAVED[0] / "probes" / f"{probe}.png")
        [found] = model.infer([image])
        rejected = name == "taught" and probe == "red"
        assert found.demoted == rejected
        if rejected:  # Format 1 lowered its scores. Now it only moves down the list.
            then = expected["taught_base"][probe]
        assert found.prediction.label == then["label"]
        assert found.prediction.abnormality == pytest.approx(then["abnormality"], abs=1e-3)
        scores = {disease: found.prediction.scores[disease] for disease in then["scores"]}
        assert scores == pytest.approx(then["scores"], abs=1e-3)
        outline = model.outline(image, probe if probe in model.diseases else "bleeding")
        assert outline.sum() == pytest.approx(then["outline"], rel=0.02)


@pytest.mark.parametrize("kind", ["classifier", "segmenter", "yolo"])
@pytest.mark.parametrize("saved", SAVED[1:], indirect=True, ids=lambda path: path.name)
def test_an_imported_model_predicts_and_outlines_as_it_did(saved, expected, kind):
    model = load_model(saved / f"{kind}.capsight")
    for probe, then in expected["imported"][kind].items():
        image = read_image(SAVED[0] / "probes" / f"{probe}.png")
        [found] = model.predict([image])
        assert found.label == then["label"]
        assert found.scores == pytest.approx(then["scores"], abs=1e-3)
        outline = model.outline(image, probe if probe in model.diseases else "bleeding")
        assert outline.sum() == pytest.approx(then["outline"], rel=0.02)


@pytest.mark.parametrize("saved", SAVED[1:], indirect=True, ids=lambda path: path.name)
def test_a_study_from_a_table_of_scores_opens_whole(saved, expected, command):
    study, then = Study.open(saved / "scores"), expected["scores"]
    assert study.table().label == then["label"] and not study.complete
    assert holds([vars(found) for found in study.findings()], then["findings"])
    command("report", study.path, "--out", saved / "report.html", cwd=SAVED[0])
    assert "table of scores" in (saved / "report.html").read_text(encoding="utf-8")


def test_a_reading_opens_whole_and_nothing_is_written(saved, expected, command):
    before, then = contents(saved), expected["read"]
    study = Study.open(saved / "read")
    assert study.complete
    assert_rows(study, then)
    assert holds([vars(found) for found in study.findings()], then["findings"])
    decisions = read_decisions(study.path)
    assert holds(list(map(asdict, decisions)), then["decisions"])
    [outlined] = [decision for decision in decisions if decision.outlines]
    assert read_outlines(study.path, outlined)[5].sum() == then["outline_pixels"]
    with Reading(study) as reading:
        state = reading.state(Action(since=10**6))
    assert (state.landmarks, state.to_undo.summary) == (then["landmarks"], then["last_change"])
    assert state.fields == then.get("fields", {})
    waiting = [
        (d.key_frame, d.note)
        for d in state.findings
        if d.status == "unreviewed" and d.label == "bleeding"
    ]
    assert waiting == [(then["noted"], "ask a colleague")]
    command("report", study.path, "--out", saved.parent / "report.html", cwd=SAVED[0])
    report = (saved.parent / "report.html").read_text(encoding="utf-8")
    assert "язва" in report and "The reader’s outline" in report and "taken back" not in report
    assert contents(saved) == before


def test_a_reading_goes_on_and_outlasts_a_rescan(saved, expected):
    study = Study.open(saved / "read")
    with Reading(study) as reading:
        with reading.changing(Action(since=10**6)) as change:
            edits.undo(change)
        assert not any(found.note == "ask a colleague" for found in reading.state().findings)
        [bleed] = [found for found in reading.decisions() if found.outlines]
        shown = reading.outline(bleed, bleed.key_frame)
    model = load_model(saved / "network.capsight")
    study = scan(SAVED[0] / "recording.mkv", study.path, model, rescan=True)
    assert holds(list(map(asdict, read_decisions(study.path))), expected["read"]["decisions"])
    with Reading(study) as reading:
        assert np.array_equal(reading.outline(bleed, bleed.key_frame).mask, shown.mask)


def test_an_unfinished_scan_opens_and_resumes(saved, expected, monkeypatch):
    study, model = Study.open(saved / "unfinished"), load_model(saved / "network.capsight")
    assert_rows(study, expected["unfinished"])
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(checkpoint, "sync_open", lambda _: open("/"))  # noqa: PTH123, SIM115
        scan(SAVED[0] / "recording.mkv", study.path, model)
    assert_rows(Study.open(study.path), expected["unfinished"])
    reached = []
    study = scan(
        SAVED[0] / "recording.mkv", study.path, model, progress=lambda *at: reached.append(at[1])
    )
    assert reached[0] > expected["unfinished"]["frames"] and study.complete
    assert_rows(study, expected["resumed"], 1e-3)
    assert all(study.picture(found.key_frame) is not None for found in study.findings())


def test_the_first_study_of_a_folder_of_frames(tmp_path, command):
    study = Study.open(copy_folder(SAVED[0] / "study", tmp_path / "study"))
    table = study.table()
    assert (table.label, table.time_s.tolist()) == (["normal", "bleeding", "ulcer"], [0, 0.5, 1])
    assert sorted((f.key_frame, f.label) for f in study.findings()) == [
        (1, "bleeding"),
        (2, "ulcer"),
    ]
    assert study.picture(1).shape == (64, 64, 3)
    [decision] = read_decisions(study.path)
    assert (decision.status, decision.grade, decision.note) == ("accepted", "P2", "synthetic")
    assert read_outlines(study.path, decision)[1].any()
    again = study.model().predict(read_image(SAVED[0] / "frames" / name) for name in table.source)
    assert [found.abnormality for found in again] == pytest.approx(table.abnormality, abs=0.01)
    study.relink(SAVED[0] / "frames")
    command("report", study.path, "--out", tmp_path / "report.html")
    assert Study.open(study.path).table().label == table.label
