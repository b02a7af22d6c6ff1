"""An ONNX file as a model, whose card says what was assumed."""

from pathlib import Path
from typing import Any

from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.imported.detector import ImportedDetector
from capsight.imported.inputs import NORMALIZATIONS
from capsight.imported.onnx_file import WEIGHTS
from capsight.imported.options import ImportOptions
from capsight.imported.wrapping import wrap
from capsight.models.card import imported_card
from capsight.models.container import LARGEST_FILE
from capsight.models.file import try_graphs
from capsight.models.model import Model
from capsight.runtime.watching import watched

COPIES = 12  # of the weights, that importing may hold at once
KINDS = {
    "classifier": "classifier",
    "segmenter": "segmenter",
    "yolov5": "YOLO detector, in the v5 layout",
    "yolov8": "YOLO detector, in the layout of v8 and later",
    "end-to-end": "YOLO detector, in the end-to-end layout",
}
ACTIVATIONS = {"softmax": "logits, for a softmax", "sigmoid": "logits, for a sigmoid each"}


def import_model(path: Path, options: ImportOptions) -> Model:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    files = (path.with_name(path.name + suffix) for suffix in ("", *WEIGHTS))
    if (size := sum(file.stat().st_size for file in files if file.is_file())) > LARGEST_FILE:
        raise InputError(f"{path} is past the limit of {LARGEST_FILE:,} bytes for a model.")
    try:
        values, arrays, facts = watched(COPIES * size, wrap, path, options)
        try_graphs(arrays)
        detector = ImportedDetector.from_state(values, arrays)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    terms = [f"The imported file's license: {_text(facts['license'])}"] * bool(facts["license"])
    return Model(detector, imported_card(detector.diseases, _assumed(detector, facts), terms))


def _assumed(detector: ImportedDetector, facts: dict[str, Any]) -> dict[str, str]:
    before, after, session = detector.before, detector.after, detector.session
    named = [name for name, pair in NORMALIZATIONS.items() if pair == (before.mean, before.std)]
    normal = [n for n, label in zip(facts["names"], after.classes, strict=True) if label == NORMAL]
    layout = "NHWC" if before.channels_last else "NCHW"
    batch = f"; a fixed batch of {session.shape[0]}, which makes it that many times slower"
    outlines = {"segmenter": "its map", "classifier": "the whole picture: it does not say where"}
    return {
        "kind": KINDS[after.kind],
        "input": f"{before.width} x {before.height}, {'BGR' if before.bgr else 'RGB'}, {layout}, "
        f"{session.dtype}{batch * (session.shape[0] > 1)}",
        "sees": f"the {'picture without its border' if before.picture_only else 'whole frame'}, "
        f"{'letterboxed' if before.letterbox else 'resized'} ({before.resize})",
        "normalization": named[0] if named else f"mean {before.mean}, std {before.std}",
        "output": f"{_text(facts['output'])}: {ACTIVATIONS.get(after.activation, 'probabilities')}",
        "classes": ", ".join(map(_text, facts["names"])),
        "not diseases": ", ".join(map(_text, normal)) or "none",
        "outlines": "activation maps" if detector.head else outlines.get(after.kind, "its boxes"),
    }


def _text(value: object) -> str:
    return "".join(filter(str.isprintable, str(value)[:200]))
