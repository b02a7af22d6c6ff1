"""A study of each released format, with its model and a decision, still opens whole.

The folders beside this file were made from synthetic frames. They must never be made again.
"""

import json
import shutil
from pathlib import Path

import pytest

from capsight.frames.images import read_image
from capsight.models import container
from capsight.study import record
from capsight.study.decisions import read_decisions, read_outlines
from capsight.study.folder import Study

SAVED = sorted(Path(__file__).parent.glob("version-*"))


def test_the_current_formats_have_a_saved_example():
    assert SAVED[-1].name == f"version-{max(record.VERSION, container.VERSION)}"


@pytest.mark.parametrize("saved", SAVED, ids=lambda path: path.name)
def test_it_opens_whole(saved, tmp_path, command):
    study = Study.open(shutil.copytree(saved / "study", tmp_path / "study"))
    table, listed = study.table(), json.loads((study.path / "findings.json").read_text())
    assert study.complete
    assert (table.label, table.time_s.tolist()) == (["normal", "bleeding", "ulcer"], [0, 0.5, 1])
    assert [vars(found) for found in study.findings()] == listed["findings"]
    assert study.picture(1).shape == (64, 64, 3)
    assert study.sketches().any(axis=1).all()

    [decision] = read_decisions(study.path)
    assert (decision.status, decision.grade, decision.note) == ("accepted", "P2", "synthetic")
    assert read_outlines(study.path, decision)[1].any()

    again = study.model().predict(read_image(saved / "frames" / name) for name in table.source)
    assert [found.abnormality for found in again] == pytest.approx(table.abnormality, abs=0.01)
    study.relink(saved / "frames")
    command("report", study.path, "--out", tmp_path / "report.html")
