import csv
import shutil

import numpy as np
import pytest

from capsight.datasets.masks import read_mask
from capsight.datasets.reading import read_datasets
from capsight.datasets.sample import findings_of
from capsight.errors import InputError
from capsight.export.dataset import export_dataset
from capsight.export.submission import export_submission
from capsight.frames.images import read_image
from capsight.study.decisions import Decision, save_decision
from capsight.study.reading.examples import open_studies
from capsight.study.scanning import scan


def labels_by_frame(table):
    return {int(sample.path.stem): sample.label for sample in read_datasets([table])}


def test_decisions_become_a_dataset_without_names(draw, study_of, decide, command, tmp_path):
    frames = [draw(kind, 0) for kind in ("ulcer", "normal", "normal", "bleeding")]
    for image, _ in frames:
        image[1:4, 1:9:2] = 255  # burned-in text
    studies = [study_of([i for i, _ in frames], "Jane Doe"), study_of([frames[3][0]], "other")]
    decide(studies[0], 0, "accepted", "Ulcer", frames[0][1])
    decide(studies[0], 1, "rejected", "normal")
    decide(studies[1], 0, "accepted", "=odd, name")
    out = tmp_path / "dataset"
    command("export", *(s.path for s in studies), "--out", out, "--format", "dataset")

    ulcer, normal, odd = sorted(read_datasets([out]), key=lambda s: s.label, reverse=True)
    assert (ulcer.label, normal.label, odd.label) == ("ulcer", "normal", "=odd, name")
    assert ulcer.group == normal.group != odd.group and normal.mask is odd.mask is None
    image = read_image(ulcer.path)
    assert np.array_equal(read_mask(ulcer, image.shape), frames[0][1])
    assert not image[:5, :10].any() and np.array_equal(
        image[20:76, 20:76], frames[0][0][20:76, 20:76]
    )
    table = (out / "labels.csv").read_text(encoding="utf-8")
    assert "Jane" not in table + str(list(out.rglob("*"))) and ",=" not in table


def test_only_frames_that_were_seen_and_cleared_are_normal(draw, study_of, decide, tmp_path):
    kinds = ["normal"] * 10 + ["bleeding"] + ["normal"] * 9
    study = study_of([draw(kind, seed)[0] for seed, kind in enumerate(kinds)])
    decide(study, 0, "rejected", "ulcer", last=4, seen=[0, 3])
    decide(study, 10, "rejected", "ulcer")  # its bleeding still awaits a verdict
    decide(study, 15, "accepted", "ulcer", last=17)
    decide(study, 16, "rejected", "bleeding")
    decide(study, 19, "unreviewed", "ulcer")
    decide(study, 6, "rejected", "ulcer", draw("ulcer", 0)[1])  # She painted a lesion there.
    exported = export_dataset([study], tmp_path / "table.csv")
    assert labels_by_frame(exported.path) == {0: "normal", 3: "normal", 15: "ulcer"}
    assert "Left out 2 rejected" in exported.remarks[0]


def test_a_pause_inside_an_accepted_finding_labels_no_frame(draw, study_of, decide, tmp_path):
    study = study_of([draw(kind, 0)[0] for kind in ("ulcer", "normal", "ulcer")])
    decide(study, 0, "accepted", "ulcer", last=2, seen=[0, 1, 2])
    assert labels_by_frame(export_dataset([study], tmp_path / "out").path) == {0: "ulcer"}


def test_every_finding_and_outline_of_a_frame_is_exported(draw, study_of, tmp_path):
    image = draw("ulcer", 0)[0]
    study, masks = study_of([image]), np.zeros((3, *image.shape[:2]), bool)
    for number, label in enumerate(("ulcer", "ulcer", "AVM")):
        masks[number, 20 * number + 20 : 20 * number + 30, 40:50] = True
        save_decision(
            study.path, Decision(str(number), "accepted", label, 0, 0, 0), {0: masks[number]}
        )
    table = export_dataset([study], tmp_path / "out").path
    [frame] = read_datasets([table])
    exported = {s.label: read_mask(s, image.shape) for s in findings_of(frame)}
    assert np.array_equal(exported.pop("ulcer"), masks[0] | masks[1])
    assert np.array_equal(exported.pop("avm"), masks[2])


def test_force_leaves_nothing_of_an_old_export_and_removes_nothing_else(
    draw, study_of, decide, tmp_path
):
    one, two = (study_of([draw("ulcer", n)[0]], f"study-{n}") for n in range(2))
    for study in (one, two):
        decide(study, 0, "accepted", "ulcer")
        table = export_dataset([study], tmp_path / "out", force=True).path
    [sample] = read_datasets([table])
    assert {p for p in table.parent.rglob("*") if p.is_file()} == {table, sample.path}
    sample.path.with_name("mine.txt").write_text("notes")
    with pytest.raises(InputError, match=r"mine\.txt is not from an export"):
        export_dataset([one], tmp_path / "out", force=True)
    assert sample.path.exists()


def test_two_readings_of_one_recording_are_one_group(draw, study_of, decide, model, tmp_path):
    one = study_of([draw("normal", seed)[0] for seed in range(2)])
    two = scan(one.record.input, tmp_path / "two", model, workers=1)
    decide(one, 0, "rejected", "normal")
    decide(two, 0, "accepted", "ulcer")
    decide(one, 1, "rejected", "normal")
    table = export_dataset(open_studies([one.path, two.path, one.path]), tmp_path / "out").path
    assert labels_by_frame(table) == {0: "ulcer", 1: "normal"}
    assert len({sample.group for sample in read_datasets([table])}) == 1


def test_nothing_is_written_without_decisions_or_over_a_dataset(draw, study_of, decide, tmp_path):
    study, out = study_of([draw("ulcer", 0)[0]]), tmp_path / "out"
    with pytest.raises(InputError, match="no finding is accepted or rejected"):
        export_dataset([study], out)
    assert not out.exists()
    decide(study, 0, "accepted", "ulcer")
    export_dataset([study], out)
    with pytest.raises(InputError, match="--force"):
        export_dataset([study], out)
    assert labels_by_frame(export_dataset([study], out, force=True).path) == {0: "ulcer"}


def test_frames_lost_with_the_recording_are_reported(draw, study_of, decide, command, tmp_path):
    study = study_of([draw(kind, 0)[0] for kind in ("ulcer", "normal", "normal")])
    decide(study, 0, "accepted", "ulcer")
    decide(study, 1, "rejected", "normal", last=2, seen=[1, 2])
    shutil.rmtree(study.record.input)
    result = command("export", study.path, "--out", tmp_path / "out", status=3)
    assert "frame 2: The recording is not at" in result.stderr
    assert labels_by_frame(tmp_path / "out") == {0: "ulcer", 1: "normal"}


def test_a_submission_has_each_frame_by_its_file_name(draw, study_of, tmp_path):
    study = study_of([draw(kind, 0)[0] for kind in ("ulcer", "normal", "bleeding")])
    export_submission([study], tmp_path / "entry.csv")
    with (tmp_path / "entry.csv").open(encoding="utf-8") as file:
        rows = [(row["image_path"], row["predicted_class"]) for row in csv.DictReader(file)]
    assert rows == [("0.png", "Ulcer"), ("1.png", "Normal"), ("2.png", "Bleeding")]
    with pytest.raises(InputError, match="--force"):
        export_submission([study], tmp_path / "entry.csv")


def test_an_unknown_format_is_named(command, tmp_path):
    result = command("export", tmp_path, "--out", tmp_path / "x", "--format", "coco", status=2)
    assert "dataset or capsule-vision" in result.stderr


def test_findings_are_a_table_with_the_readers_decisions(draw, study_of, decide, command, tmp_path):
    study = study_of([draw(kind, 0)[0] for kind in ("bleeding", "normal", "normal")], "=one")
    decide(study, 2, "accepted", "=avm")
    command("export", study.path, "--format", "findings", "--out", tmp_path / "all.csv")
    with (tmp_path / "all.csv").open(encoding="utf-8") as file:
        rows = {row["key_frame"]: row for row in csv.DictReader(file)}
    assert [rows["0"][name] for name in ("status", "label")] == ["unreviewed", "bleeding"]
    assert float(rows["0"]["score"]) == study.findings()[0].score
    assert [rows["2"][name] for name in ("status", "label", "score")] == ["accepted", "'=avm", ""]
