"""From an imported model's output to probabilities and boxes."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BaseModel

from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.frames.color_grid import Floats
from capsight.imported.classes import checked

Kind = Literal["classifier", "segmenter", "yolov5", "yolov8", "end-to-end"]

CONFIDENCE, OVERLAP, MOST_BOXES = 0.25, 0.45, 300  # as in YOLOv5
YOLOS = ("yolov5", "yolov8", "end-to-end")


class Postprocessing(BaseModel, frozen=True):
    """A place is a classifier's one answer, a segmenter's pixel or a detector's box."""

    kind: Kind
    classes: Annotated[tuple[str, ...], AfterValidator(checked)]  # a disease each, or normal
    channels_last: bool = False
    activation: Literal["softmax", "sigmoid", "none"] = "none"
    exclusive: bool = False  # the classes' probabilities add up to 1

    @cached_property
    def diseases(self) -> dict[str, list[int]]:
        """Each with its classes."""
        names = [name for name in dict.fromkeys(self.classes) if name != NORMAL]
        return {name: [i for i, c in enumerate(self.classes) if c == name] for name in names}

    def table(self, output: NDArray[Any]) -> Floats:
        """The output's channels by its places."""
        output = np.moveaxis(output, -1, 0) if self.channels_last else output
        if self.kind == "classifier":
            output = output.reshape(-1)
        elif self.kind == "segmenter" and output.ndim == 2:
            output = output[None]
        return output.astype(np.float32, copy=False)

    def by_class(self, output: NDArray[Any]) -> Floats:
        table, count = self.table(output), len(self.classes)
        if self.kind == "yolov5":
            return np.multiply(table[5 : 5 + count], table[4], order="C")
        if self.kind == "yolov8":
            return table[4 : 4 + count]
        if self.kind == "end-to-end":
            if table[5].max() >= count:
                raise InputError(f"the model has more than {count} classes. Name all in --classes.")
            return (table[5] == np.arange(count)[:, None]) * table[4]
        if self.activation == "softmax":
            table = np.exp(table - table.max(axis=0))
            table /= table.sum(axis=0)
        elif self.activation == "sigmoid":
            table = 1 / (1 + np.exp(-table.clip(-80, 80)))
        return np.concatenate([1 - table, table]) if (len(table), count) == (1, 2) else table

    def by_disease(self, output: NDArray[Any]) -> Floats:
        table, join = self.by_class(output), np.add if self.exclusive else np.maximum
        return np.array([join.reduce(table[rows]) for rows in self.diseases.values()])

    def scores(self, output: NDArray[Any]) -> NDArray[np.float64]:
        """The abnormality, then each disease's probability: the highest of any place."""
        table = self.by_disease(output).reshape(len(self.diseases), -1)
        scores = table.max(axis=1)
        abnormality = table.sum(axis=0).max() if self.exclusive else scores.max()
        return np.append(abnormality, scores).clip(0, 1).astype(np.float64)

    def boxes(self, output: NDArray[Any], disease: int) -> Floats:
        """The best, and the other confident ones that non-maximum suppression leaves.

        Each is its left, top, right and bottom, in the input's pixels.
        """
        first, second = np.split(self.table(output)[:4].T, 2, axis=1)
        ready, table = self.kind == "end-to-end", self.by_disease(output)
        corners = np.hstack([first, second] if ready else [first - second / 2, first + second / 2])
        # A box is its best class's, unless it is this disease's best too.
        confidence = table[disease] * (table.argmax(axis=0) == disease)
        confidence[table[disease].argmax()] = table[disease].max()
        order = np.argsort(-confidence, kind="stable")[: max((confidence > CONFIDENCE).sum(), 1)]
        left, kept = corners[order], list[Floats]()
        while len(left) and len(kept) < MOST_BOXES:
            best, left = left[0], left[1:]
            kept.append(best)
            sides = np.minimum(best[2:], left[:, 2:]) - np.maximum(best[:2], left[:, :2])
            shared = sides.clip(0).prod(axis=1)
            both = (best[2:] - best[:2]).prod() + (left[:, 2:] - left[:, :2]).prod(axis=1)
            left = left if ready else left[shared <= OVERLAP * (both - shared)]
        return np.array(kept)
