"""A model's predictions for labelled frames."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import PIL.Image

from capsight.datasets.masks import read_mask
from capsight.datasets.sample import Sample, each_sample
from capsight.detector import NORMAL, UNREADABLE
from capsight.errors import InputError
from capsight.evaluation.metrics import dice
from capsight.frames.images import read_image
from capsight.frames.limits import PastLimit
from capsight.frames.view import Image, Mask
from capsight.models.model import Model
from capsight.progress import Progress


class FramePrediction(NamedTuple):
    """All but the sample is in JSON's types, so that a finished fold can be kept."""

    sample: Sample
    label: str
    abnormality: float | None
    scores: dict[str, float]
    dice: float | None  # of the model's outline of the true disease, where a mask shows it
    outline: str | None = None  # of a disease that was wrongly called: a PNG file in base64

    def outline_mask(self) -> Mask:
        return np.asarray(PIL.Image.open(io.BytesIO(base64.b64decode(self.outline or ""))))


def predict_samples(
    model: Model, samples: Sequence[Sample], progress: Progress
) -> list[FramePrediction]:
    return list(each_sample(lambda sample: _predict(model, sample), samples, "Testing", progress))


def damaged_frames(samples: Sequence[Sample], progress: Progress) -> list[bool]:
    return [image is None for image in each_sample(image_of, samples, "Checking frames", progress)]


def image_of(sample: Sample) -> Image | None:
    """The frame, or None if it is damaged."""
    try:
        return read_image(sample.path)
    except PastLimit:
        raise
    except InputError:
        return None


def _predict(model: Model, sample: Sample) -> FramePrediction:
    outlined = sample.mask is not None and sample.label in model.diseases
    if (image := image_of(sample)) is None:
        return FramePrediction(sample, UNREADABLE, None, {}, 0.0 if outlined else None)
    prediction = model.infer([image])[0].prediction
    mask = read_mask(sample, image.shape) if outlined else None
    if mask is not None and not mask.any():
        mask = None
    if prediction.label == UNREADABLE:
        return FramePrediction(sample, UNREADABLE, None, {}, None if mask is None else 0.0)
    overlap = None if mask is None else dice(mask, model.outline(image, sample.label))
    wrong = prediction.label not in (NORMAL, *sample.labels)
    outline = _packed(model.outline(image, prediction.label)) if wrong else None
    return FramePrediction(
        sample, prediction.label, prediction.abnormality, dict(prediction.scores), overlap, outline
    )


def _packed(mask: Mask) -> str:
    buffer = io.BytesIO()
    PIL.Image.fromarray(mask).save(buffer, "PNG")
    return base64.b64encode(buffer.getvalue()).decode("ascii")
