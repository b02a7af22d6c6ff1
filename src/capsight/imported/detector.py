"""An imported model as a detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from capsight.detector import THRESHOLD, Arrays, Predictions
from capsight.errors import InputError
from capsight.frames.view import Image, Mask, View
from capsight.imported.feature_grid import activation_map, features
from capsight.imported.postprocessing import YOLOS, Postprocessing
from capsight.imported.preprocessing import Placement, Preprocessing
from capsight.runtime.session import Session

NETWORK, HEAD = "imported.onnx", "classifier-head.onnx"  # in a model file


@dataclass(frozen=True, eq=False)
class ImportedDetector:
    session: Session  # gives the model's output, then the feature grid if there is a head
    before: Preprocessing
    after: Postprocessing
    head: Session | None = None  # a classifier's layers from that grid on

    @property
    def diseases(self) -> tuple[str, ...]:
        return tuple(self.after.diseases)

    @property
    def device(self) -> str:
        return self.session.device

    def predict(self, images: Sequence[Image], views: Sequence[View]) -> Predictions:
        rows, grids = [], []
        for image, view in zip(images, views, strict=True):
            outputs, placement = self._run(image, view)
            rows.append(self.after.scores(outputs[0]))
            if self.head:
                grids.append(features(outputs[1], placement.to_input(view.box)))
        abnormality, scores = np.array(rows)[:, 0], np.array(rows)[:, 1:]
        labels = np.where(abnormality >= THRESHOLD, scores.argmax(axis=1), -1)
        return Predictions(
            labels, abnormality, scores, np.array(grids, np.float32) if grids else None
        )

    def outline(self, image: Image, view: View, disease: str) -> Mask:
        """The whole view, where the model does not say where in it."""
        index, inside = self.diseases.index(disease), view.mask()
        if self.after.kind == "classifier" and not self.head:
            return inside
        outputs, placement = self._run(image, view)
        if self.after.kind in YOLOS:
            found, size = np.zeros_like(inside), (self.before.width, self.before.height)
            for box in placement.to_frame(self.after.boxes(outputs[0], index) / (size * 2)):
                left, top, right, bottom = np.nan_to_num(box).clip(0, 1e6).round().astype(int)
                found[top : max(bottom, top + 1), left : max(right, left + 1)] = True
        elif self.head:
            grid = activation_map(outputs[1], self.head, lambda o: self.after.by_disease(o)[index])
            levels = placement.spread(grid, view)
            found = levels >= (levels.max() + np.median(levels[inside])) / 2
        else:
            levels = placement.spread(self.after.by_disease(outputs[0])[index], view)
            found = levels >= (THRESHOLD if levels.max() >= THRESHOLD else levels.max() / 2)
        return found & inside if (found & inside).any() else inside

    def _run(self, image: Image, view: View) -> tuple[list[NDArray[Any]], Placement]:
        tensor, placement = self.before.prepare(image, self.before.source(view), self.session)
        outputs = self.session.run(tensor)
        if [(output.shape, output.dtype) for output in outputs] != self.session.outputs:
            raise InputError("the size of the model's output changes from frame to frame.")
        return [output[0] for output in outputs], placement

    def state(self) -> tuple[dict[str, Any], Arrays]:
        values = {"before": self.before.model_dump(), "after": self.after.model_dump()}
        graphs = {NETWORK: self.session, HEAD: self.head}
        return values, {n: np.frombuffer(g.content, np.uint8) for n, g in graphs.items() if g}

    @classmethod
    def from_state(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        session = Session(arrays[NETWORK].tobytes(), gpu=True)
        head = Session(arrays[HEAD].tobytes()) if HEAD in arrays else None
        before, after = Preprocessing(**values["before"]), Postprocessing(**values["after"])
        detector = cls(session, before, after, head)
        detector._check()
        return detector

    def _check(self) -> None:
        """That the graphs and the values fit together, without the cost of another run."""
        self.before.prepare(np.zeros((8, 8, 3), np.uint8), (0, 0, 8, 8), self.session)
        output, *grids = self.session.outputs
        table = self.after.by_class(np.zeros(*output)[0])
        places = {"classifier": 0, "segmenter": 2}.get(self.after.kind, 1)  # dimensions
        fits = (len(table), table.ndim) == (len(self.after.classes), 1 + places) and table.size
        if self.head:
            ends = self.head.outputs, [self.head.shape], len(self.head.shape), places
            fits = fits and ends == ([output], [shape for shape, _ in grids], 4, 0)
        if not fits:
            raise ValueError("the graphs do not match the classes")
