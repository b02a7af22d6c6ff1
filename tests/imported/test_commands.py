"""Every command, and the page's server, with an imported model."""

import csv
import json

import numpy as np
import PIL.Image
import pydicom
import pypdf
import pytest
from pydicom.uid import generate_uid
from starlette.testclient import TestClient

import capsight
from capsight.models.card import imported_card
from capsight.models.container import read_container, write_container
from capsight.models.model import Model
from capsight.review.server import make_app
from capsight.study.folder import Study
from capsight.study.reading.masks import from_runs
from tests.frames.writers import write_dicom
from tests.onnx_models import CLASSES, MAP, YOLOS, classifier, onnx_model

ODD = "=1+1 <b>ulcer"
MODELS = {
    "classifier": (classifier(), f"Normal,Bleeding,{ODD}"),
    "segmenter": (onnx_model(MAP + "y = Identity(map)"), f"background,bleeding,{ODD}"),
    "yolo": (onnx_model(YOLOS["yolov5"]), f"bleeding,{ODD}"),
}


@pytest.mark.parametrize("kind", MODELS)
def test_from_import_to_teaching(kind, saved, command, draw, decide, drawn_dataset, tmp_path):
    def run(*arguments):
        return command(*arguments, cwd=tmp_path).stdout

    (tmp_path / "frames").mkdir()
    for number, shown in enumerate([*CLASSES, "worm", "worm", "bleeding", *["normal"] * 10]):
        PIL.Image.fromarray(draw(shown, number)[0]).save(tmp_path / "frames" / f"{number}.png")
    model, classes = MODELS[kind]
    said = run("import", saved(model), "--out", "m", "--classes", classes, "--normalize", "unit")
    assert "normalization: unit" in said and "reads as normal" in said
    run("scan", "frames", "--out", "study", "--model", "m", "--masks")
    with (tmp_path / "study" / "frames.csv").open(encoding="utf-8") as file:
        labels = [row["label"] for row in csv.DictReader(file)]
    assert labels[:3] == ["normal", "bleeding", f"'{ODD}"]
    mask = np.array(PIL.Image.open(tmp_path / "study" / "masks" / "1.png")) > 0
    assert mask[draw("bleeding", 1)[1]].mean() > 0.5 > mask.mean()

    with TestClient(make_app(tmp_path / "study", "t"), "http://127.0.0.1:8000/t/") as page:
        findings = page.get("reading").json()["findings"]
        [bleed] = [found["id"] for found in findings if found["key_frame"] == 1]
        outline = page.get("frames/1/outline", params={"finding": bleed}).json()
        shown = from_runs(outline["masks"][0], mask.shape)  # made with the border blanked
        assert (shown & mask).sum() > 0.8 * (shown | mask).sum()
        matches = page.post(
            "similar", json={"finding": bleed, "frame": 1, "right": [], "wrong": []}
        ).json()
        assert matches[0]["key_frame"] == 5

    study = Study.open(tmp_path / "study")
    decide(study, 0, "rejected", "normal")
    decide(study, 3, "accepted", "worm", draw("worm", 3)[1])
    run("teach", "study", "--out", "taught")
    assert capsight.load_model(tmp_path / "taught").predict([draw("worm", 4)[0]])[0].label == "worm"
    if kind != "classifier":  # The rest see only the card and the study.
        return
    for text in ("Assumed at import", "Training data: not known", "Runs on: "):
        assert text in run("info", "taught")
    uids = {name: generate_uid() for name in ("StudyInstanceUID", "SeriesInstanceUID")}
    write_dicom(tmp_path / "in.dcm", [draw(shown, 1)[0] for shown in CLASSES], **uids)
    run("scan", "in.dcm", "--out", "from-dicom", "--model", "m")
    for suffix in ("html", "pdf", "dcm"):
        run("report", "from-dicom", "--out", f"report.{suffix}")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;ulcer" in html and ODD not in html
    pdf = "".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "report.pdf").pages)
    for text in (html, pdf, str(pydicom.dcmread(tmp_path / "report.dcm").to_json_dict())):
        assert "An imported model" in text and "trained on 0" not in text
    run("export", "study", "--out", "dataset", "--format", "dataset")
    assert "worm" in (tmp_path / "dataset" / "labels.csv").read_text(encoding="utf-8")
    run("batch", "frames", "--out", "cohort", "--model", "m")
    rows = [(tmp_path / name / "frames.csv").read_bytes() for name in ("study", "cohort/frames")]
    assert rows[0] == rows[1]
    run("evaluate", drawn_dataset, "--model", "m", "--out", "results", "--classes", "bleeding")
    assert json.loads((tmp_path / "results" / "metrics.json").read_text())["accuracy"] > 0.9


def test_the_wrong_kind_of_file_gets_the_way_out(saved, command, drawn_model, tmp_path):
    path, out = saved(classifier()), ("--out", tmp_path / "out")
    assert "Import it first" in command("scan", tmp_path, *out, "--model", path, status=2).stderr
    assert "not an ONNX file" in command("import", drawn_model, *out, status=2).stderr
    assert "itself" in command("import", path, "--out", path, "--force", status=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("before", {"width": 32}),
        ("before", {"height": 10**9}),
        ("after", {"kind": "segmenter"}),
        ("after", {"classes": ["normal", "bleeding", "ulcer", "normal"]}),
    ],
)
def test_values_that_do_not_fit_the_graph_are_refused(wrapped, part, change, tmp_path):
    Model(wrapped(classifier()), imported_card(CLASSES[1:], {}, [])).save(tmp_path / "m")
    header, arrays, _ = read_container(tmp_path / "m")
    header["values"][part] |= change
    write_container(tmp_path / "m", header, arrays)
    with pytest.raises(capsight.InputError, match="damaged"):
        capsight.load_model(tmp_path / "m")
