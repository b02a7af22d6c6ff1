import csv
import json
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import PIL.Image
import pytest
from scipy.spatial import distance
from sklearn.metrics import roc_auc_score

import capsight
from capsight.datasets.reading import read_datasets
from capsight.evaluation import cross_validation
from capsight.evaluation.evaluating import evaluate_method, evaluate_model
from capsight.evaluation.scoring import score
from capsight.evaluation.splits import split_samples
from capsight.files import write_csv
from capsight.frames.images import read_image
from capsight.frames.synthetic import synthetic_frame
from capsight.models.training import train
from capsight.settings import Settings

SETTINGS = Settings(bank_size=6)
ODD_NAME = "=<script>$p_1$</script>"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Four patients at two clinics, one patient with a tumor, a black frame and a damaged one."""
    folder = tmp_path_factory.mktemp("dataset")
    plan = [
        (label, group, source)
        for group, source in ((ODD_NAME, "east"), ("p2", "east"), ("p3", "west"), ("p4", "west"))
        for label in ["normal", "bleeding" if source == "east" else "ulcer"] * 6
    ] + [("tumor", "p5", "north")] * 6
    rows = []
    for i, (label, group, source) in enumerate(plan):
        image, mask = synthetic_frame(label, i, 64)
        PIL.Image.fromarray(image * (i != 0)).save(folder / f"{i}.png")
        PIL.Image.fromarray(mask).save(folder / f"mask{i}.png")
        rows.append([f"{i}.png", label, group, f"mask{i}.png" * (label != "normal"), source])
    (folder / "1.png").write_bytes((folder / "1.png").read_bytes()[:200])
    write_csv(folder / "labels.csv", ["path", "label", "group", "mask", "source"], rows)
    return folder / "labels.csv"


@pytest.fixture(scope="module")
def samples(table):
    return read_datasets([table], damaged_ok=True)


@pytest.fixture(scope="module")
def model(samples):
    return train([sample for sample in samples[2:] if sample.group != "p2"], SETTINGS)


@pytest.fixture(scope="module")
def out(table, command):
    folder = table.parent / "results"
    result = command("evaluate", table, "--out", folder, "--bank-size", 6, "--folds", 2, status=3)
    assert "not measurable" in result.stdout and "Damaged frames (1, such as 1.png" in result.stderr
    return folder


def results(out):
    with (out / "predictions.csv").open(encoding="utf-8", newline="") as file:
        return json.loads((out / "metrics.json").read_bytes()), list(csv.DictReader(file))


def test_the_figures_are_those_of_the_predictions(out):
    metrics, rows = results(out)
    assert list(rows[0]) == [
        *("path", "truth", "group", "fold", "label", "abnormality"),
        *("score_bleeding", "score_tumor", "score_ulcer"),
    ]
    assert metrics["accuracy"] == np.mean([row["label"] == row["truth"] for row in rows]) > 0.7
    assert len({(row["group"], row["fold"]) for row in rows}) == len(metrics["per_group"]) == 4

    west = [row for row in rows if row["group"] in ("p3", "p4")]
    area = roc_auc_score(
        [row["truth"] == "ulcer" for row in west], [float(row["score_ulcer"]) for row in west]
    )
    ulcer = metrics["against_own_source"][1]
    assert (ulcer["disease"], ulcer["source"], ulcer["normal"]) == ("ulcer", "west", 12)
    assert ulcer["auc"] == pytest.approx(area)


def test_score_gives_the_same_figures_from_the_written_table(out, table):
    metrics, again = results(out)[0], score(out / "predictions.csv", table).metrics
    assert again["complete"]
    for key in ("n", "accuracy", "f1", "mcc", "auc", "any_lesion", "intervals"):
        assert again[key] == metrics[key]


def test_a_class_with_one_group_is_trained_on_and_not_measured(out):
    metrics, rows = results(out)
    assert "tumor" in metrics["diseases"] and "tumor" not in {row["truth"] for row in rows}
    assert metrics["not_measurable"] == ["tumor"]
    assert metrics["per_class"]["tumor"]["sensitivity"] is None


def test_black_and_damaged_frames_are_unreadable_with_no_scores(out):
    metrics, rows = results(out)
    assert [(r["label"], r["abnormality"], r["score_ulcer"]) for r in rows[:2]] == [
        ("unreadable", "", "")
    ] * 2
    assert metrics["unreadable"] == 2


def test_the_report_stands_alone_and_names_stay_text(out):
    tags, text, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = text.append
    parser.feed((out / "report.html").read_text(encoding="utf-8"))
    assert "script" not in dict(tags) and ODD_NAME in text
    kinds = [attributes["src"].split(";")[0] for tag, attributes in tags if tag == "img"]
    assert kinds[:3] == ["data:image/svg+xml"] * 2 + ["data:image/jpeg"]
    assert f"'{ODD_NAME}" in {row["group"] for row in results(out)[1]}


def test_results_are_not_replaced_unasked(out, table, command):
    assert "--force" in command("evaluate", table, "--out", out, status=2).stderr


@pytest.fixture
def trainings(monkeypatch):
    """The samples that each training is given."""
    calls = []

    def recording(samples, settings, progress):
        calls.append(samples)
        return train(samples, settings, progress)

    monkeypatch.setattr(cross_validation, "train", recording)
    return calls


def interrupt(stage, done, total):
    if stage.startswith("Fold 2") and "Testing" in stage:
        raise KeyboardInterrupt


def test_an_interrupted_run_keeps_its_folds_and_never_trains_on_a_tested_group(
    samples, out, tmp_path, trainings
):
    split = split_samples(samples, "group", 2, 0)
    with pytest.raises(KeyboardInterrupt):
        evaluate_method(samples, split, SETTINGS, tmp_path, interrupt)
    assert not (tmp_path / "metrics.json").exists()
    evaluate_method(samples, split, SETTINGS, tmp_path)

    rows = results(tmp_path)[1]
    assert rows == results(out)[1]
    assert len(list(tmp_path.iterdir())) == 3
    everyone = {sample.group for sample in samples}
    for fold, trained in zip("011", trainings, strict=True):
        tested = {row["group"].lstrip("'") for row in rows if row["fold"] == fold}
        assert {sample.group for sample in trained} == everyone - tested


def test_kept_folds_are_not_used_once_the_data_or_settings_change(samples, tmp_path, trainings):
    relabelled = [*samples[:-1], replace(samples[-1], label="ulcer")]
    split = split_samples(samples, "group", 2, 0)
    for data, settings in ((samples, SETTINGS), (relabelled, SETTINGS), (samples, Settings())):
        with pytest.raises(KeyboardInterrupt):
            evaluate_method(data, split, settings, tmp_path, interrupt)
    assert len(trainings) == 6


def test_identical_files_in_two_groups_are_pointed_out(samples, tmp_path):
    copy = replace(samples[2], path=tmp_path / "copy.png", name="copy.png", group="p5")
    shutil.copy(samples[2].path, copy.path)
    data = [*samples, copy]
    metrics = evaluate_method(data, split_samples(data, "group", 2, 0), SETTINGS, tmp_path).metrics
    assert any(note.startswith("1 tested frames have an identical") for note in metrics["notes"])


def test_a_model_tested_on_its_own_training_frames_says_so(samples, model, tmp_path, command):
    model.save(tmp_path / "m.capsight")
    for sample in samples[6:18]:  # half of them are p2's, which the model never saw
        (tmp_path / "renamed" / sample.label).mkdir(parents=True, exist_ok=True)
        shutil.copy(sample.path, tmp_path / "renamed" / sample.label / f"x{sample.name}")
    call = tmp_path / "renamed", "--model", tmp_path / "m.capsight", "--out", tmp_path / "out"
    warning = "trained on 6 of these 12 frames"
    assert warning in command("evaluate", *call).stderr
    assert warning in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_dice_is_the_mean_over_every_masked_frame(samples, model, tmp_path):
    unseen = [sample for sample in samples if sample.group == "p2"]
    metrics = evaluate_model(unseen, model, tmp_path).metrics
    overlaps = [
        1
        - distance.dice(
            model.outline(read_image(s.path), "bleeding").ravel(),
            np.asarray(PIL.Image.open(s.mask)).ravel(),
        )
        for s in unseen
        if s.mask
    ]
    assert metrics["outlines"]["bleeding"]["mean_dice"] == pytest.approx(np.mean(overlaps))
    assert metrics["trained_on"] == 0 and "same source (east)" in metrics["notes"][0]


def test_a_synonym_is_the_models_class_and_an_untaught_class_is_a_mistake(samples, model, tmp_path):
    names = {"tumor": "polyp", "ulcer": "worms"}
    renamed = [replace(s, label=names[s.label]) for s in samples if s.label in names]
    metrics = evaluate_model(renamed, model, tmp_path).metrics
    assert metrics["per_class"]["tumor"]["sensitivity"] > 0.5
    assert metrics["per_class"]["worms"]["sensitivity"] == 0
    assert "never taught worms" in metrics["notes"][1]


def test_python_needs_no_folder_and_gets_the_commands_results(table, out):
    found = capsight.evaluate(str(table), bank_size=6, folds=2)
    metrics, rows = results(out)
    assert found.metrics == metrics
    assert found.frames["label"] == [row["label"] for row in rows]
    ulcer = next(row for row in found.classes if row["class"] == "ulcer")
    assert ulcer["auc"] == metrics["per_class"]["ulcer"]["auc"]
    assert ulcer["auc_low"] == metrics["intervals"]["per_class"]["ulcer"]["auc"][0]


def test_a_frames_several_labels_reach_the_results_and_are_read_back(samples, model, tmp_path):
    both = [replace(s, other_labels=("ulcer",) * (s.label == "bleeding")) for s in samples]
    metrics = evaluate_model(both, model, tmp_path).metrics
    assert metrics["per_class"]["ulcer"]["n"] == 24
    again = score(tmp_path, tmp_path / "predictions.csv").metrics
    assert (again["accuracy"], again["per_class"]) == (metrics["accuracy"], metrics["per_class"])
