"""Small ONNX models that are right about drawn frames, in the layouts that exporters write."""

import numpy as np
import onnx
import onnx.parser
from onnx import numpy_helper

SIZE = 64
CLASSES = ["normal", "bleeding", "ulcer"]
# `map` holds each pixel's logits for those classes, from colors between 0 and 1.
WEIGHTS = np.float32([[0, 0, 0], [60, -180, 0], [-60, 0, 100]])
BIAS = np.float32([0, -5, -5])
MAP = "map = Conv(x, weights, bias)\n"
CLASSIFIER = MAP + "pooled = GlobalMaxPool(map)\n logits = Flatten(pooled)\n"
# One box of 16 pixels on each cell of 16, with the cell's highest probabilities.
CELLS = MAP + (
    "cells = MaxPool<kernel_shape=[16, 16], strides=[16, 16]>(map)\n"
    "sure = Sigmoid(cells)\n flat = Reshape(sure, three_rows)\n"
    "classes = Gather<axis=1>(flat, diseases)\n"
)
_Y, _X = np.indices((4, 4)).reshape(2, -1) * 16.0
CONSTANTS = {
    "weights": WEIGHTS[..., None, None],
    "bias": BIAS,
    "three_rows": np.int64([1, 3, -1]),
    "diseases": np.int64([1, 2]),
    "bleeding": np.int64([1]),
    "centered": np.float32([[_X + 8, _Y + 8, 16 + 0 * _X, 16 + 0 * _X]]),
    "corners": np.float32([[_X, _Y, _X + 16, _Y + 16]]),
    "objectness": np.full((1, 1, 16), 0.9, np.float32),
}
ROWS = "y = Transpose<perm=[0, 2, 1]>(table)"
YOLOS = {
    "yolov5": CELLS + "table = Concat<axis=1>(centered, objectness, classes)\n" + ROWS,
    "yolov8": CELLS + "y = Concat<axis=1>(centered, classes)",
    "end-to-end": CELLS
    + "best = ReduceMax<axes=[1]>(classes)\n index = ArgMax<axis=1>(classes)\n"
    + "number = Cast<to=1>(index)\n table = Concat<axis=1>(corners, best, number)\n"
    + ROWS,
}


def onnx_model(body, given=f"float[1, 3, {SIZE}, {SIZE}] x", outputs="y", stated=(), **constants):
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> small ({given}) => () {{ {body} }}'
    )
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs.split())
    for name, value in (CONSTANTS | constants).items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    onnx.helper.set_model_props(model, {key: str(value) for key, value in dict(stated).items()})
    return model


def classifier(ending="y = Identity(logits)", **options):
    return onnx_model(CLASSIFIER + ending, **options)
