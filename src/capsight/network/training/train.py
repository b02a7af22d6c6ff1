"""Training the network method, from labelled frames to a calibrated detector."""

import hashlib
import logging
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from capsight.datasets.sample import Sample, findings_of
from capsight.errors import InputError
from capsight.frames.view import View
from capsight.mlda.kernel import Kernel
from capsight.mlda.training import fit_kernel
from capsight.network.detector import NetworkDetector, color_features
from capsight.network.fusion import Floats, Fusion, probabilities
from capsight.network.graph import Graph
from capsight.network.looks import look
from capsight.network.recipe import RECIPE, Recipe
from capsight.network.square import square
from capsight.network.training.calibration import calibrate, held_out
from capsight.network.training.color_model import fit_color_model
from capsight.network.training.frame_set import SIDE, FrameSet, read_frame_set
from capsight.network.training.sampler import Sampler
from capsight.network.training.validation import metrics
from capsight.parallel import in_order
from capsight.progress import Progress, silent
from capsight.settings import Settings

log = logging.getLogger(__name__)

EXTRA = ("torch", "timm", "onnxscript")
CATCH_UP = 2.5  # how much more often the held-out groups are drawn, once they join in


def train_detector(
    samples: Sequence[Sample],
    settings: Settings,
    progress: Progress = silent,
    recipe: Recipe = RECIPE,
) -> tuple[NetworkDetector, dict[str, Any]]:
    """The detector, and its metrics on the groups that were kept back to calibrate it."""
    if missing := [name for name in EXTRA if not find_spec(name)]:
        raise InputError(
            f"Training the network needs {', '.join(missing)}. Install the extra with "
            '`pip install "capsight[train]"`, or use --method mlda.'
        )
    from capsight.network.training.estimate import forecast
    from capsight.network.training.loop import Trainer

    recipe = replace(recipe, steps=settings.steps or recipe.steps_for(len(samples)))
    log.warning(forecast(samples, recipe))
    seed, checkpoints = settings.seed, settings.checkpoints
    held_frames = held_out(samples, recipe.held_out, seed)
    with tempfile.TemporaryFile() as scratch:
        frames = read_frame_set(samples, scratch, progress)
        held, kernel = held_frames[frames.owners], None
        if recipe.color_features and (outlined := frames.masked & ~held).any():
            findings = (finding for sample in samples for finding in findings_of(sample))
            kernel = fit_kernel(list(compress(findings, outlined)), settings)
        checkpoint = checkpoints and checkpoints / f"{_digest(frames, held, recipe, seed)}.pt"
        trainer = Trainer(frames, recipe, seed, checkpoint)

        sampler = Sampler(frames, np.where(held, 0.0, 1.0), recipe)
        trainer.run(sampler, round(recipe.calibrate_at * recipe.steps), progress)
        # A frame counts once, under its first label, which is blood if it shows any.
        first = frames.owners.searchsorted(np.flatnonzero(held_frames))
        logits, features = _measure(frames, first, Graph(trainer.milestone()), kernel, progress)
        weights, biases = fit_color_model(frames, ~held, recipe, kernel, seed, progress)
        colors = features @ weights.T + biases
        labels, groups = frames.labels[first], frames.groups[first]
        slope, color, bias = calibrate(logits, colors, labels, groups, frames.blood)
        scores = probabilities(slope * logits + color * colors + bias, frames.blood)

        trainer.run(Sampler(frames, np.where(held, CATCH_UP, 1), recipe), recipe.steps, progress)
        everything = np.ones_like(held)
        weights, biases = fit_color_model(frames, everything, recipe, kernel, seed, progress)
    fusion = Fusion(frames.blood, slope, color[:, None] * weights, bias + color * biases)
    joined = np.round([slope, color, bias], 2).T.tolist()
    chosen_settings = {
        "backbone": recipe.backbone,
        "steps": recipe.steps,
        "simulated": {name: frames.diseases[i] for name, i in frames.simulated.items()},
        "network weight, color weight, bias": dict(zip(frames.diseases, joined, strict=True)),
    }
    validation = metrics(list(compress(samples, held_frames)), scores, frames.diseases)
    graphs = {size: Graph(trainer.graph(size)) for size in set(recipe.looks)}
    first_look, second_look = (graphs[size] for size in recipe.looks)
    detector = NetworkDetector(frames.diseases, first_look, kernel, fusion, (second_look,))
    return detector, validation | {"tuning": chosen_settings}


def _measure(
    frames: FrameSet,
    rows: NDArray[np.intp],
    graph: Graph,
    kernel: Kernel | None,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """The network's logits and the color features of some frames, as they are."""
    stored, wanted = (
        View(np.tile(np.array([0, n], np.int32), (n, 1)), n) for n in (SIDE, graph.size)
    )

    def measure(row: int) -> tuple[NDArray[np.float32], Floats]:
        picture = square(frames.pixels[row][..., :3], stored, wanted)
        return look(graph, picture).logits, color_features(kernel, picture)

    logits = np.zeros((len(rows), graph.diseases))
    features = np.zeros((len(rows), kernel.size if kernel else 0))
    for i, measured in enumerate(in_order(measure, rows)):
        logits[i], features[i] = measured
        progress("Calibrating", i + 1, len(rows))
    return logits, features


def _digest(frames: FrameSet, held: NDArray[np.bool_], recipe: Recipe, seed: int) -> str:
    """Of all that training depends on, so that it never resumes from another run's checkpoint."""
    digest = hashlib.sha256(repr((recipe, seed, frames.diseases)).encode())
    for array in (
        frames.digests,
        frames.owners,
        frames.labels,
        frames.groups,
        frames.sources,
        held,
    ):
        digest.update(array.data)
    return digest.hexdigest()[:16]
