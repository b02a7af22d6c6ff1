"""From an ONNX file to a detector, by trying it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from capsight.detector import Arrays
from capsight.errors import InputError
from capsight.frames.synthetic import synthetic_frame
from capsight.imported.classes import class_labels
from capsight.imported.detector import ImportedDetector
from capsight.imported.inputs import fix_shape, preprocessing
from capsight.imported.onnx_file import image_input, lineage, part, read_onnx
from capsight.imported.options import ImportOptions
from capsight.imported.outputs import (
    OutputLayout,
    are_boxes,
    layouts,
    stated_names,
    with_activation,
)
from capsight.imported.postprocessing import YOLOS, Postprocessing
from capsight.imported.preprocessing import Preprocessing
from capsight.runtime.session import Session

TASKS = ("classify", "detect", "segment", "semantic")
POOLS = ("GlobalAveragePool", "GlobalMaxPool", "AveragePool", "ReduceMean", "ReduceMax")
KINDS = "capsight reads the scores of classifiers and segmenters, and YOLO's boxes in pixels"


def wrap(path: Path, options: ImportOptions) -> tuple[dict[str, Any], Arrays, dict[str, Any]]:
    """A detector's state, and what the card needs besides."""
    model, stated = read_onnx(path)
    if stated.get("author") == "Ultralytics" and stated.get("task", TASKS[0]) not in TASKS:
        raise InputError(f"its task is {stated['task']!a}. {KINDS}.")
    given = image_input(model)
    fix_shape(given, stated, options)
    own = stated_names(stated)
    names = options.classes or own
    output, before, after = _understand(model, stated, options, names)
    if own and after.kind == "end-to-end" and len(own) != len(after.classes):
        raise InputError(f"it has {len(own)} classes. Name each of them in --classes.")
    grid, head = _classifier_head(model, output) if after.kind == "classifier" else ([], None)
    detector = ImportedDetector(_session(model, [output, *grid]), before, after, head)
    facts = {"output": output, "names": names, "license": stated.get("license")}
    return *detector.state(), facts


def _understand(
    model: onnx.ModelProto, stated: dict[str, Any], options: ImportOptions, names: list[str] | None
) -> tuple[str, Preprocessing, Postprocessing]:
    """The first output that can be read with these classes."""
    outputs = [output.name for output in model.graph.output]
    if options.output not in (None, *outputs):
        raise InputError(f"--output takes one of the model's outputs: {outputs!a}.")
    session = _session(model, outputs)
    found = [pair for pair in _layouts(session, outputs) if options.output in (None, pair[0])]
    fitting = [(name, layout) for name, layout in found if names and layout.fits(len(names))]
    for name, layout in fitting:
        yolo, labels = layout.kind in YOLOS, class_labels(names or [], options.normal)
        before = preprocessing(image_input(model), stated, options, yolo)
        after = Postprocessing(kind=layout.kind, classes=labels, channels_last=layout.channels_last)
        trials = _trials(session, before, name)
        if not yolo:
            operators = (node.op_type for node in lineage(model, name))
            return name, before, with_activation(after, trials, operators, options.activation)
        if are_boxes(after, trials):
            return name, before, after
    if not found or any(layout.classes for _, layout in fitting):
        gives = ", ".join(f"{dtype} {list(shape)}" for shape, dtype in session.outputs[:5])
        raise InputError(f"it gives {gives}, which cannot be read. {KINDS}.")
    name, layout = next((pair for pair in found if pair not in fitting), found[0])
    raise InputError(
        f"its output {name!a} has {layout.classes or 'some'} class(es), and {len(names or [])} are "
        "named. Name each of them, in order, as in --classes normal,bleeding."
    )


def _layouts(session: Session, outputs: list[str]) -> Iterator[tuple[str, OutputLayout]]:
    batch, *picture = session.shape
    height, width = picture[1:] if picture[0] == 3 else picture[:2]
    shapes = [shape for shape, _ in session.outputs]
    # A YOLO that segments gives its boxes, and then the prototypes of their masks.
    masks = shapes[1][1] if [len(shape) for shape in shapes] == [3, 4] else 0
    for name, (shape, dtype) in zip(outputs, session.outputs, strict=True):
        if dtype.kind == "f" and shape[:1] == (batch,):
            yield from ((name, layout) for layout in layouts(shape[1:], (height, width), masks))


def _trials(session: Session, before: Preprocessing, output: str) -> list[NDArray[Any]]:
    """On drawn frames, the first of them normal, and on noise."""
    frames = [synthetic_frame(label, 0)[0] for label in ("normal", "bleeding", "ulcer")]
    frames.append(np.random.default_rng(0).integers(0, 256, frames[0].shape, np.uint8))
    box = 0, 0, len(frames[0]), len(frames[0])
    tensors = (before.prepare(frame, box, session)[0] for frame in (*frames, frames[0]))
    *trials, again = (session.run(tensor, [output])[0][0] for tensor in tensors)
    if any(trial.shape != again.shape or not np.isfinite(trial).all() for trial in trials):
        raise InputError("its output is not numbers of a fixed shape. Check --normalize.")
    if not np.array_equal(trials[0], again):
        raise InputError("it gives one frame two answers. Export it in evaluation mode.")
    return trials


def _classifier_head(model: onnx.ModelProto, output: str) -> tuple[list[str], Session | None]:
    """The name of the grid that a classifier pools, and the layers from there on."""
    if pool := next((node for node in lineage(model, output) if node.op_type in POOLS), None):
        (shape, dtype), (pooled, _) = _session(model, [pool.input[0], pool.output[0]]).outputs
        number = onnx.helper.np_dtype_to_tensor_dtype(dtype)
        grid = onnx.helper.make_tensor_value_info(pool.input[0], number, shape)
        spatial = (
            len(shape) == 4 and min(shape[2:]) > 1 and pooled in (shape[:2], (*shape[:2], 1, 1))
        )
        if spatial and dtype.kind == "f" and (head := part(model, grid, [output])):
            return [grid.name], Session(head)
    return [], None


def _session(model: onnx.ModelProto, outputs: list[str]) -> Session:
    return Session(part(model, image_input(model), outputs) or b"")
