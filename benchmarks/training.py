"""Training the network on a set as large as the public ones, in a few steps."""

import shutil
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measure import DATA, Row, run_command
from capsight.datasets.reading import read_datasets
from capsight.files import write_csv

STEPS = 250  # enough for every size of square, and for the color model's most samples
GROUP = 500  # frames


def run(work: Path, quick: bool) -> list[Row]:
    count, steps = (300, 4) if quick else (100_000, STEPS)
    table = linked_dataset(work / "training", count)
    options = "--method", "network", "--steps", steps, "--out", table.with_name("model")
    training = run_command("train", table, *options)
    shutil.rmtree(table.parent)
    what = f"train a network on {count:,} frames, in {steps} steps"
    return [
        Row(f"{what}, memory", training.peak_mb, "MB", "under 4,000"),
        Row(what, training.seconds, "s"),
        Row(f"{what}, processor time", training.cpu_seconds, "s"),
    ]


def linked_dataset(folder: Path, count: int) -> Path:
    """Links to real frames, over and over. Every tenth bleeding one is listed as an ulcer too."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    real, rows = read_datasets([DATA / "four-class.csv"])[::20], []
    for i, sample in enumerate(islice(cycle(real), count)):
        (link := folder / f"{i}{sample.path.suffix}").symlink_to(sample.path.resolve())
        label = "bleeding;ulcer" if sample.label == "bleeding" and i % 10 == 0 else sample.label
        rows.append((link.name, label, i // GROUP, sample.mask and sample.mask.resolve()))
    write_csv(folder / "labels.csv", ["path", "label", "group", "mask"], rows)
    return folder / "labels.csv"
