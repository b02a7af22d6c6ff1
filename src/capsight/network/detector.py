"""The lesion-map network as a detector: a quick look at every frame, and a slow one at a few."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from capsight.detector import THRESHOLD, Arrays, Predictions
from capsight.frames.color_grid import resampled, spread
from capsight.frames.view import Image, Mask, View
from capsight.mlda.bank import Bank
from capsight.mlda.kernel import Kernel
from capsight.network.fusion import Floats, Fusion, probabilities
from capsight.network.graph import Graph
from capsight.network.looks import SECOND_POSES, Look, joint_logits, look, second_looks
from capsight.network.outlines import FORMAT_1_RULE, RULE, SIDE, OutlineRule
from capsight.network.square import circle, square, square_view

OUTLINE_LOOKS = 2  # more would slow a page of many outlines
# The abnormality from which a frame gets each further look. Lower ones find little more, and slow
# the scan.
SUSPICIOUS = 0.4, 0.5, 0.6
SECOND_NAMES = [f"second-look.{i}.onnx" for i in range(len(SECOND_POSES))]  # in a model file


@dataclass(frozen=True, eq=False)
class NetworkDetector:
    diseases: tuple[str, ...]
    graph: Graph  # for the first look
    kernel: Kernel | None  # None if the networks decide without the M-LDA features
    fusion: Fusion
    second: tuple[Graph, ...] = ()  # for the second look, which a model of format 1 lacks

    def __post_init__(self) -> None:
        shape = len(self.diseases), self.kernel.size if self.kernel else 0
        counts = {graph.diseases for graph in (self.graph, *self.second)}
        if self.fusion.color.shape != shape or counts != {shape[0]}:
            raise ValueError("the networks, the bank and the fusion do not match")

    def predict(self, images: Sequence[Image], views: Sequence[View]) -> Predictions:
        rows = [self._predict_view(*pair) for pair in zip(images, views, strict=True)]
        scores, grids = map(np.array, zip(*rows, strict=True))
        abnormality = np.minimum(scores.sum(axis=1), 1)
        labels = np.where(abnormality >= THRESHOLD, scores.argmax(axis=1), -1)
        return Predictions(labels, abnormality, scores, grids)

    def _predict_view(self, image: Image, view: View) -> tuple[Floats, NDArray[np.float32]]:
        """The looks go on for as long as the frame stays suspicious."""
        picture = square(image, view, square_view(view, self.graph.size))
        looks, colors = [look(self.graph, picture)], color_features(self.kernel, picture)
        more, levels = second_looks(self.second, image, view), SUSPICIOUS if self.second else ()
        for level in (*levels, np.inf):
            fused = self.fusion.logits(joint_logits(looks), colors)
            [scores] = probabilities(fused[None], self.fusion.blood)
            if not scores.sum() >= level:
                break
            looks.append(next(more))
        return scores, looks[0].as_in_frame(looks[0].features).transpose(1, 2, 0)

    def looks(self, image: Image, view: View) -> Iterator[Look]:
        yield look(self.graph, square(image, view, square_view(view, self.graph.size)))
        yield from second_looks(self.second, image, view)

    def lesion_map(self, image: Image, view: View, disease: str) -> NDArray[np.float32]:
        """How much each pixel looks like the disease, in logits, or -inf outside the view."""
        index, rule = self.diseases.index(disease), self._outline_rule
        looks = islice(self.looks(image, view), OUTLINE_LOOKS)
        maps = [resampled(each.as_in_frame(each.maps)[index], (SIDE, SIDE)) for each in looks]
        cells = np.mean(maps, axis=0)
        if self.fusion.blood[index]:  # The map finds the bleed, and color finds its edge.
            cells += rule.redness(square(image, view, square_view(view, SIDE)))
        return spread(cells, view, -np.inf)

    def outline(self, image: Image, view: View, disease: str) -> Mask:
        return self._outline_rule.near_peak(self.lesion_map(image, view, disease))

    @property
    def _outline_rule(self) -> OutlineRule:
        return RULE if self.second else FORMAT_1_RULE

    def state(self) -> tuple[dict[str, Any], Arrays]:
        values, arrays = self.kernel.bank.state() if self.kernel else ({}, {})
        values |= {"diseases": list(self.diseases), "pdf": self.kernel.pdf if self.kernel else None}
        arrays["network.onnx"] = np.frombuffer(self.graph.content, np.uint8)
        for name, graph in zip(SECOND_NAMES, self.second, strict=False):
            arrays[name] = np.frombuffer(graph.content, np.uint8)
        return values, arrays | self.fusion.state()

    @classmethod
    def from_state(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        kernel = Kernel(Bank.from_state(values, arrays), values["pdf"]) if values["pdf"] else None
        graph = Graph(arrays["network.onnx"].tobytes())
        diseases = tuple(values["diseases"])
        second = tuple(Graph(arrays[name].tobytes()) for name in SECOND_NAMES if name in arrays)
        return cls(diseases, graph, kernel, Fusion.from_state(arrays, diseases), second)


def color_features(kernel: Kernel | None, picture: Image) -> Floats:
    """Of the square's circle only, so that no border's shape changes them."""
    return kernel.features(picture, circle(len(picture))) if kernel else np.zeros(0)
