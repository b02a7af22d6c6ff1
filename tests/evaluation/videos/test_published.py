import numpy as np
import PIL.Image

import capsight
from capsight.study.scanning import scan
from tests.datasets.test_galar import SHOWN, write_table


def test_kvasir_capsules_table_gives_runs_of_frames_and_leaves_the_rest_unknown(data, made):
    """In this video, frame 12045 shows fresh blood, and frame 0 has no label."""
    table, scores = data / "kvasir-capsule" / "metadata.csv", np.zeros((90_000, 1))
    scores[12045] = 0.9
    findings = [(0, 0, 0), (12045, 12045, 12045)]
    study = made("d369e4f163df4aba.mp4", scores, findings, diseases=["Blood - fresh"])
    results = capsight.score(study, table)
    lines = table.read_text(encoding="utf-8").splitlines()
    frames = {int(line.split(";")[2]) for line in lines if line.startswith("d369e4f163df4aba")}
    assert results.frames["frame"].tolist() == sorted(frames)
    assert [(r["label"], r["rank"]) for r in results.lesions if r["found"]] == [("bleeding", 2)]
    assert results.metrics["per_class"]["bleeding"]["precision"] == 1
    assert results.metrics["lesions"]["false_findings_per_study"] == 0
    assert not results.metrics["complete"]


def test_galars_frames_have_several_labels_and_may_keep_their_own(made, tmp_path):
    table, study = write_table(tmp_path / "5.csv", SHOWN), made("5.mp4", 5, [(2, 2, 2)])
    found = [(row["label"], row["found"]) for row in capsight.score(study, table).lesions]
    assert found == [("bleeding", True), ("ulcer", True), ("ibd", False), ("tumor", False)]
    assert "polyp" in capsight.score(study, table, own_classes=True).metrics["per_class"]


def test_a_folder_with_some_of_its_videos_frames_is_paired_by_their_names(tmp_path, draw, model):
    (tmp_path / "5").mkdir()
    for number, kind in ((105, "normal"), (110, "ulcer")):
        PIL.Image.fromarray(draw(kind, 1)[0]).save(tmp_path / "5" / f"frame_{number:06d}.PNG")
    study = scan(tmp_path / "5", tmp_path / "study", model, workers=1)
    results = capsight.score(study, write_table(tmp_path / "5.csv", SHOWN))
    assert results.frames["truth"].tolist() == ["normal", "bleeding; ulcer"]
    assert results.metrics["accuracy"] == 1 and not results.metrics["complete"]
