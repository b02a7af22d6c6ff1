"""Working out what a model gives, from the shape of an output and its values on a few frames."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.imported.postprocessing import Kind, Postprocessing

NAME_KEYS = ("names", "id2label", "labels", "classes", "class_names", "label_names", "categories")
LINEAR = ("Gemm", "MatMul", "Conv", "ConvTranspose", "Add", "Sub", "QGemm", "QLinearConv")
# These leave logits logits, and probabilities probabilities.
NEUTRAL = {"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Cast", "Resize"}
NEUTRAL |= {"QuantizeLinear", "DequantizeLinear", "GlobalAveragePool", "ReduceMean"}
LEAST_PIXELS = 6  # of a usual box's largest coordinate
ROUNDING = 0.02  # of a probability in 8 or 16 bits


class OutputLayout(NamedTuple):
    classes: int  # 0 if the shape does not tell
    kind: Kind
    channels_last: bool = False

    def fits(self, count: int) -> bool:
        """One output may stand for two classes: it is the second's probability."""
        binary = (self.classes, count) == (1, 2) and self.kind in ("classifier", "segmenter")
        return self.classes in (0, count) or binary


def stated_names(stated: dict[str, Any]) -> list[str] | None:
    names = next((stated[key] for key in NAME_KEYS if key in stated), None)
    if isinstance(names, dict):
        by_number = {str(key): name for key, name in names.items()}
        names = [by_number.get(str(number)) for number in range(len(names))]
    names = names.split(",") if isinstance(names, str) else names
    named = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    # The last are what exporters write for want of names.
    return list(names) if named and names and names[0] not in ("0", "class0", "LABEL_0") else None


def layouts(shape: tuple[int, ...], size: tuple[int, int], masks: int) -> list[OutputLayout]:
    """What one frame's output may be, likeliest first. `masks` counts a YOLO's mask weights."""
    found = []
    if sum(side > 1 for side in shape) <= 1:
        found.append(OutputLayout(math.prod(shape), "classifier"))
    elif shape == size:
        return [OutputLayout(1, "segmenter")]
    elif len(shape) == 3:
        found += [OutputLayout(shape[0], "segmenter"), OutputLayout(shape[2], "segmenter", True)]
    if len(shape) == 2:
        rows = OutputLayout(shape[1] - 5 - masks, "yolov5", True)
        columns = OutputLayout(shape[0] - 4 - masks, "yolov8")
        found += [layout for layout in (rows, columns) if layout.classes > 0]
        found += [OutputLayout(0, "end-to-end", True)] * (rows.classes == 1)
    return sorted(found) if all(shape) else []


def are_boxes(after: Postprocessing, trials: list[NDArray[Any]]) -> bool:
    """Other detectors share YOLO's shapes, with boxes that are undecoded or in shares of 1."""
    table = np.hstack([after.table(output) for output in trials])
    if 0 < np.median(table[:4].max(axis=0)) < LEAST_PIXELS:
        return False
    if after.kind == "end-to-end":
        numbered = np.median(table[2:4] - table[:2]) >= 0 and not (table[5] % 1).any()
        return bool(numbered) and _probabilities(after.by_class(table.T))
    return _probabilities(table[4 : 4 + (after.kind == "yolov5") + len(after.classes)])


def with_activation(
    after: Postprocessing, trials: list[NDArray[Any]], operators: Iterable[str], chosen: str | None
) -> Postprocessing:
    """The first trial is of a normal frame. `operators` lead from the output backward."""
    tables = [after.table(output) for output in trials]
    values = np.hstack([table.reshape(len(table), -1) for table in tables])
    several, bounded = len(values) > 1, _probabilities(values)
    summed = several and bounded and np.allclose(values.sum(axis=0), 1, atol=ROUNDING)
    logged = several and np.allclose(np.logaddexp.reduce(values), 0, atol=ROUNDING)
    linear = next((name for name in operators if name not in NEUTRAL), None) in LINEAR
    # Without a normal class, only independent outputs can all say no to a normal frame.
    independent = NORMAL not in after.classes and not logged and np.median(tables[0].max(0)) < 0
    if summed or (bounded and not linear):
        activation = chosen or "none"
    else:
        activation = chosen or ("softmax" if several and not independent else "sigmoid")
    if activation == "none" and not bounded:
        raise InputError("its outputs are not probabilities. Correct --activation.")
    if activation == "softmax" and not several:
        raise InputError("a single output has no softmax. Correct --activation.")
    exclusive = activation == "softmax" or (activation == "none" and summed)
    exclusive |= len(values) < len(after.classes)
    if exclusive and NORMAL not in after.classes:
        raise InputError(
            "none of its classes is normal, so every frame would be a finding. Name the one that "
            "is with --normal. If each output is a yes or no of its own, add --activation sigmoid."
        )
    return after.model_copy(update={"activation": activation, "exclusive": bool(exclusive)})


def _probabilities(values: NDArray[Any]) -> bool:
    return bool(values.min() >= -1e-4 and values.max() <= 1 + 1e-3)
