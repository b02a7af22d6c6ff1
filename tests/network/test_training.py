import shutil
import sys
import tempfile
from dataclasses import replace

import numpy as np
import pytest

from capsight.errors import InputError
from capsight.frames.field_of_view import field_of_view
from capsight.frames.synthetic import synthetic_frame
from capsight.models import training
from capsight.network.detector import NetworkDetector
from capsight.network.recipe import RECIPE
from capsight.network.training import loop, train
from capsight.network.training.frame_set import read_frame_set
from capsight.network.training.sampler import Sampler
from capsight.progress import silent
from capsight.settings import Settings


@pytest.fixture(scope="module")
def trained(samples, tiny):
    return train.train_detector(samples, Settings("network", bank_size=8), recipe=tiny)


def predicted(detector, label, count=10):
    images = [synthetic_frame(label, 100 + i, 96)[0] for i in range(count)]
    return detector.predict(images, list(map(field_of_view, images)))


def test_training_learns_to_find_and_outline_bleeding(trained):
    detector, validation = trained
    bleeding, normal = (predicted(detector, label).scores[:, 0] for label in ("bleeding", "normal"))
    assert (bleeding[:, None] > normal).mean() > 0.9
    hits = 0
    for seed in range(100, 110):
        image, mask = synthetic_frame("bleeding", seed, 96)
        hits += mask.flat[detector.lesion_map(image, field_of_view(image), "bleeding").argmax()]
    assert hits >= 7
    assert (validation["bleeding"]["frames"], validation["bleeding"]["groups"]) == (3, 1)


def test_a_saved_detector_gives_the_same_scores(trained):
    loaded = NetworkDetector.from_state(*trained[0].state())
    assert np.array_equal(predicted(loaded, "ulcer").scores, predicted(trained[0], "ulcer").scores)


def test_a_dataset_that_says_blood_trains_as_one_that_says_bleeding(samples, tiny, trained):
    renamed = [replace(s, label=s.label.replace("bleeding", "blood")) for s in samples]
    detector = train.train_detector(renamed, Settings("network", bank_size=8), recipe=tiny)[0]
    detector = NetworkDetector.from_state(*detector.state())
    assert detector.diseases[0] == "blood"
    assert np.array_equal(
        predicted(detector, "bleeding").scores, predicted(trained[0], "bleeding").scores
    )


def test_the_graph_holds_no_path_of_this_machine(trained):
    assert b"architecture.py" not in trained[0].graph.content


def test_interrupted_training_resumes_and_ends_with_the_same_model(
    samples, tiny, trained, tmp_path, monkeypatch
):
    steps = []

    def progress(stage, done, total):
        if stage == "Training the network":
            steps.append(done)
            # Past calibration, whose network must be kept as well.
            monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1 if done == 69 else 1000)
            if steps == list(range(1, 74)):
                raise KeyboardInterrupt

    options = {
        "settings": Settings("network", bank_size=8, checkpoints=tmp_path),
        "recipe": tiny,
        "progress": progress,
    }
    with pytest.raises(KeyboardInterrupt):
        train.train_detector(samples, **options)
    resumed, validation = train.train_detector(samples, **options)
    assert steps[73:] == list(range(71, 81))
    assert validation == trained[1]
    assert predicted(resumed, "ulcer").scores == pytest.approx(
        predicted(trained[0], "ulcer").scores
    )


def test_frame_labels_alone_are_enough(samples, tiny):
    bare = [replace(sample, mask=None, group="one") for sample in samples]
    detector, validation = train.train_detector(bare, Settings("network", steps=2), recipe=tiny)
    detector = NetworkDetector.from_state(*detector.state())
    image = synthetic_frame("ulcer", 0)[0]
    assert detector.outline(image, field_of_view(image), "ulcer").any()
    assert np.isfinite(predicted(detector, "ulcer").scores).all()
    assert "not calibrated" in validation["how"]


def test_a_missing_extra_is_named(samples, monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(InputError, match=r"needs timm.*capsight\[train\]"):
        train.train_detector(samples, Settings("network"))


@pytest.mark.parametrize("method", ["mlda", "network"])
def test_a_disease_that_is_only_ever_a_second_label_is_learned(samples, tiny, method, monkeypatch):
    monkeypatch.setattr(train.train_detector, "__defaults__", (silent, tiny))
    several = [
        replace(s, other_labels=("erosion",)) if s.label == "ulcer" and i < 24 else s
        for i, s in enumerate(samples)
    ]
    model = training.train(several, Settings(method, bank_size=8, steps=2))
    assert model.diseases == ("bleeding", "erosion", "ulcer")
    assert model.card["training"]["frames"]["erosion"] == 8


def test_time_and_disk_are_said_first_and_a_stop_leaves_no_file(
    samples, tiny, tmp_path, monkeypatch, caplog
):
    def stop(stage, done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        train.train_detector(samples * 100, Settings("network"), stop, tiny)
    assert "3,600 frames, in 1,296 steps" in caplog.text
    assert f"0.9 GB of disk in {tmp_path}" in caplog.text
    assert not any(path.is_file() for path in tmp_path.iterdir())


def test_too_small_a_disk_is_refused_before_any_frame_is_read(samples, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**9)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    gone = [replace(sample, path=sample.path / "gone") for sample in samples]
    with pytest.raises(InputError, match=r"needs 9\.6 GB .* 1\.0 GB free.*TMPDIR"):
        train.train_detector(gone * 1000, Settings("network"))


def test_small_sets_keep_the_recipes_steps():
    assert [RECIPE.steps_for(n) for n in (50, 10_000, 100_000)] == [3600, 3600, 36_000]


def test_batches_drawn_ahead_on_threads_as_for_a_gpu_are_the_same_batches(samples, tiny):
    recipe, losses = replace(tiny, steps=6, mining=0), []
    with tempfile.TemporaryFile() as scratch:
        frames = read_frame_set(samples, scratch, silent)
        for loaders in (0, 3):
            trainer = loop.Trainer(frames, recipe, 0, None)
            trainer.loaders = loaders
            trainer.run(Sampler(frames, np.ones(36), recipe), 6, silent)
            losses.append(trainer.losses.numpy())
    assert losses[1] == pytest.approx(losses[0], abs=1e-3)
