"""A detector with its card, for whole frames."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from capsight.detector import NORMAL, UNREADABLE, Arrays, Detector, Predictions
from capsight.errors import InputError
from capsight.frames.arrays import as_frame
from capsight.frames.field_of_view import locate, visible_views
from capsight.frames.view import Image, Mask, View
from capsight.models.container import checksum, write_container
from capsight.parallel import batches, in_order

# Each kind of detector by the name that a model file gives it. Imported when first needed.
DETECTORS = {
    "imported": "capsight.imported.detector:ImportedDetector",
    "mlda": "capsight.mlda.detector:MldaDetector",
    "network": "capsight.network.detector:NetworkDetector",
    "taught": "capsight.teaching.detector:TaughtDetector",
}
State = tuple[dict[str, Any], Arrays]
BATCH = 16  # frames
BATCH_BYTES = 16_000_000


@dataclass(frozen=True)
class Prediction:
    """One frame's label and scores. An unreadable frame has no abnormality and no scores."""

    label: str
    abnormality: float | None
    scores: dict[str, float]
    visibility: float


@dataclass(frozen=True)
class Inference:
    """A prediction, and what it was made from."""

    prediction: Prediction
    views: list[View]  # the readable ones, the most abnormal first
    features: NDArray[np.float32] | None = None  # the detector's, of the first view
    demoted: bool = False  # it looks like what readers have rejected
    unsure: bool = False  # unreadable because it seems to hold gut, but where cannot be told


NOT_READ = Inference(Prediction(UNREADABLE, None, {}, 0.0), [])
UNSURE = replace(NOT_READ, unsure=True)


class Model:
    """Any number of threads may use one model."""

    def __init__(
        self, detector: Detector, card: dict[str, Any], state: State | None = None
    ) -> None:
        """`state` is the detector's as a file held it, so that a copy has the same fingerprint."""
        self.detector, self.card, self._state = detector, card, state

    @property
    def diseases(self) -> tuple[str, ...]:
        """What the model looks for: `normal` means that it found none of these."""
        return self.detector.diseases

    def predict(self, frames: Iterable[ArrayLike], workers: int | None = None) -> list[Prediction]:
        """One prediction for each uint8 RGB frame, using every core unless told otherwise."""

        def work(images: list[Image]) -> list[Prediction]:
            return [inference.prediction for inference in self.infer(images)]

        jobs = batches(map(as_frame, frames), BATCH, lambda image: image.nbytes / BATCH_BYTES)
        return [prediction for batch in in_order(work, jobs, workers) for prediction in batch]

    def infer(self, images: Sequence[Image]) -> list[Inference]:
        """Each picture is classified apart, and its frame takes the highest scores."""
        located = [locate(image) for image in images]
        inferences = [UNSURE if pictures is None else NOT_READ for pictures in located]
        views: list[View] = []
        owners: list[Image] = []
        readable = {}
        for index, (image, pictures) in enumerate(zip(images, located, strict=True)):
            if pictures and (shares := visible_views(image, pictures)):
                rows = range(len(views), len(views) + len(shares))
                readable[index] = rows, sum(shares.values()) / len(pictures)
                views += shares
                owners += [image] * len(shares)
        if not views:
            return inferences
        found = self.detector.predict(owners, views)
        if not (np.isfinite(found.abnormality).all() and np.isfinite(found.scores).all()):
            raise InputError("The model gives scores that are not numbers. Train it again.")
        for index, (rows, seen) in readable.items():
            inferences[index] = self._join(found, views, rows, seen)
        return inferences

    def outline(self, frame: ArrayLike, disease: str) -> Mask:
        """Where the frame looks most like the disease, as a mask. Empty if it is unreadable."""
        image = as_frame(frame)
        index, views = self._index(disease), list(visible_views(image, locate(image) or []))
        if not views:
            return np.zeros(image.shape[:2], bool)
        if len(views) > 1:
            found = self.detector.predict([image] * len(views), views)
            chosen = found.labels == index
            chosen[found.scores[:, index].argmax()] = True
            views = [view for view, wanted in zip(views, chosen, strict=True) if wanted]
        return np.any([self.detector.outline(image, view, disease) for view in views], axis=0)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_container(Path(path), *self._content())

    @cached_property
    def fingerprint(self) -> str:
        return checksum(*self._content())

    def _content(self) -> tuple[dict[str, Any], Arrays]:
        values, arrays = self._state or self.detector.state()
        return {"kind": kind_of(self.detector), "values": values, "card": self.card}, arrays

    def _index(self, disease: str) -> int:
        if disease not in self.diseases:
            raise InputError(f"The model looks for {', '.join(self.diseases)}, not {disease!r}.")
        return self.diseases.index(disease)

    def _join(self, found: Predictions, views: list[View], rows: range, seen: float) -> Inference:
        order = sorted(rows, key=lambda row: (found.labels[row] < 0, -found.abnormality[row]))
        code, heads = found.labels[order[0]], slice(rows.start, rows.stop)
        prediction = Prediction(
            label=NORMAL if code < 0 else self.diseases[code],
            abnormality=max(found.abnormality[heads].tolist()),
            scores=dict(zip(self.diseases, found.scores[heads].max(0).tolist(), strict=True)),
            visibility=seen,
        )
        features = None if found.features is None else found.features[order[0]]
        demoted = found.demoted is not None and bool(found.demoted[order[0]])
        return Inference(prediction, [views[row] for row in order], features, demoted)


def kind_of(detector: Detector) -> str:
    home = f"{type(detector).__module__}:{type(detector).__name__}"
    return {place: kind for kind, place in DETECTORS.items()}[home]
