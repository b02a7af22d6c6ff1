import os
import subprocess
import sys
from pathlib import Path

import PIL.Image
import pytest
from hypothesis import settings

from capsight.files import write_csv
from capsight.frames.synthetic import synthetic_frame

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def need():
    """need(found, what) skips the test where something is missing, and fails it in CI."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def data(need):
    need(DATA.is_dir(), "the real frames in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def command():
    """command("scan", ..., status=0) runs capsight as a user does, and checks how it ends."""

    def run(*arguments, status=0, **options):
        call = [sys.executable, "-m", "capsight", *map(str, arguments)]
        result = subprocess.run(call, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def drawn_dataset(tmp_path_factory):
    """labels.csv: 4 groups of synthetic frames, each with every class, and masks."""
    folder = tmp_path_factory.mktemp("drawn")
    rows = []
    for seed, label in enumerate(["normal", "normal", "bleeding", "ulcer", "tumor"] * 16):
        image, mask = synthetic_frame(label, seed, 96)
        PIL.Image.fromarray(image).save(folder / f"frame-{seed}.png")
        PIL.Image.fromarray(mask).save(folder / f"mask-{seed}.png")
        mask_name = f"mask-{seed}.png" if mask.any() else ""
        rows.append([f"frame-{seed}.png", label, f"group-{seed // 20}", mask_name])
    write_csv(folder / "labels.csv", ["path", "label", "group", "mask"], rows)
    return folder / "labels.csv"


@pytest.fixture(scope="session")
def drawn_model(drawn_dataset, command):
    """The file of a model trained on that, which is right about synthetic frames."""
    path = drawn_dataset.with_name("drawn.capsight")
    command("train", drawn_dataset, "--out", path, "--bank-size", 12)
    return path


@pytest.fixture(scope="session")
def draw_frames():
    """draw_frames(folder, labels) saves synthetic frames as 0.png, 1.png... None is black."""

    def draw(folder, labels, first_seed=1000):
        folder.mkdir(parents=True)
        for index, label in enumerate(labels):
            image = synthetic_frame(label or "normal", first_seed + index, 96)[0]
            PIL.Image.fromarray(image * (label is not None)).save(folder / f"{index}.png")
        return folder

    return draw
