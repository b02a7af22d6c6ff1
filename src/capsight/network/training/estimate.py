"""What time and disk a training will need, found before it starts."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from capsight.datasets.sample import Sample
from capsight.errors import InputError
from capsight.network.recipe import Recipe
from capsight.network.training.frame_set import ROW_BYTES, read_frame_set
from capsight.network.training.loop import Trainer
from capsight.network.training.sampler import Sampler
from capsight.progress import silent

TRIAL_FRAMES = 64
TRIAL_STEPS = {"cpu": 10, "cuda": 100}  # enough for every size of square, and every thread
SPARE_BYTES = 200_000_000
FINISHING_S = 60  # to fit the color model and export the graphs


def disk_needed(samples: Sequence[Sample]) -> int:
    """In bytes, of the temporary folder. Refuses a disk that has less."""
    needed, folder = ROW_BYTES * sum(len(s.labels) for s in samples), tempfile.gettempdir()
    if (free := shutil.disk_usage(folder).free) < needed + SPARE_BYTES:
        raise InputError(
            f"Training on {len(samples):,} frames needs {(needed + SPARE_BYTES) / 1e9:,.1f} GB in "
            f"{folder}, which has {free / 1e9:,.1f} GB free. Make room, use fewer frames, or name "
            "a folder on a larger disk in the environment variable TMPDIR."
        )
    return needed


def forecast(samples: Sequence[Sample], recipe: Recipe) -> str:
    """A sentence for the user, from a trial on a few of the frames."""
    disk = disk_needed(samples)
    few = [*samples[:: len(samples) // TRIAL_FRAMES + 1], *{s.label: s for s in samples}.values()]
    with tempfile.TemporaryFile() as warming, tempfile.TemporaryFile() as scratch:
        read_frame_set(few[-2:], warming, silent)  # The first calls compile.
        start = time.perf_counter()
        frames = read_frame_set(few, scratch, silent)
        frame_s = (time.perf_counter() - start) / len(few)

        trainer = Trainer(frames, recipe, 0, None)
        steps = min(TRIAL_STEPS[trainer.device.type], recipe.steps)
        trainer.recipe = replace(recipe, steps=steps)
        for _ in range(2):  # The first run is slower.
            trainer.step, start = 0, time.perf_counter()
            trainer.run(Sampler(frames, np.ones(len(frames.labels)), recipe), steps, silent)
        step_s = (time.perf_counter() - start) / steps
    # A frame that is kept back is calibrated on, which takes about as long as reading it.
    seconds = len(samples) * frame_s * (1 + recipe.held_out) + recipe.steps * step_s + FINISHING_S
    duration = f"{seconds / 3600:,.1f} h" if seconds > 5400 else f"{seconds / 60:.0f} min"
    return (
        f"Training on {len(samples):,} frames, in {recipe.steps:,} steps on the "
        f"{'GPU' if trainer.device.type == 'cuda' else 'CPU'}, will take about {duration}, and "
        f"{max(disk / 1e9, 0.1):,.1f} GB of disk in {tempfile.gettempdir()} until it ends."
    )
