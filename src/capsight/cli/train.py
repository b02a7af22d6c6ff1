"""capsight train"""

from pathlib import Path
from typing import Annotated

from typer import Option

from capsight.cli import options
from capsight.cli.console import showing_progress
from capsight.errors import InputError
from capsight.files import refuse_existing
from capsight.settings import Settings


def train(
    datasets: options.Datasets,
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    method: options.Method = Settings.method,
    color_space: options.ColorSpace = Settings.color_space,
    pdf: options.Pdf = Settings.pdf,
    bank_size: options.BankSize = Settings.bank_size,
    classes: options.Classes = None,
    own_classes: options.OwnClasses = False,
    leave_out: options.LeaveOut = None,
    per_video: options.PerVideo = None,
    steps: options.Steps = None,
    seed: options.Seed = Settings.seed,
    force: options.Force = False,
) -> None:
    """Train a model on labelled frames."""
    import shutil

    from capsight.datasets.reading import read_datasets
    from capsight.models import training

    if out.is_dir():
        raise InputError(f"{out} is a folder. Give the name of the model file to write.")
    refuse_existing(out, force)
    samples = read_datasets(
        datasets, classes=classes, leave_out=leave_out, own_classes=own_classes, per_video=per_video
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    checkpoints = out.with_name(f".{out.name}.checkpoints")
    with showing_progress() as progress:
        settings = Settings(method, color_space, pdf, bank_size, seed, steps, checkpoints)
        model = training.train(samples, settings, progress)
    model.save(out)
    shutil.rmtree(checkpoints, ignore_errors=True)
    print(f"Trained on {len(samples):,} frames to find {', '.join(model.diseases)}: {out}")
