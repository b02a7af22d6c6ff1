"""An exporter's file, made into one plain graph."""

import ast
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import onnx
import onnx.inliner
from google.protobuf.message import DecodeError, Message

from capsight.errors import InputError
from capsight.models.container import LARGEST_FILE

WEIGHTS = (".data", "_data")  # what PyTorch and Optimum add to the file's name
CONFIGS = ("config.json", "preprocessor_config.json")  # what Optimum writes beside it
NOTES = ("doc_string", "metadata_props", "value_info", "quantization_annotation")


def read_onnx(path: Path) -> tuple[onnx.ModelProto, dict[str, Any]]:
    """The model, and what its exporter says about it."""
    model = onnx.ModelProto()
    with suppress(DecodeError):
        model.ParseFromString(path.read_bytes())
    named = {type(output.name) for output in model.graph.output} == {str}  # bytes, if damaged
    if not (named and model.graph.node and model.opset_import):
        raise InputError("it is not an ONNX file, or is damaged. Export the model as ONNX.")
    stated: dict[str, Any] = {}
    for name in CONFIGS:
        with suppress(OSError, ValueError, KeyError, TypeError):
            config = json.loads(path.with_name(name).read_bytes())
            stated |= {k: config[k] for k in ("id2label", "image_mean", "image_std") if k in config}
    stated |= {entry.key: _value(entry.value) for entry in model.metadata_props}
    if model.functions:
        try:
            model = onnx.inliner.inline_local_functions(model)
        except Exception as error:  # The library's errors share no narrower base class.
            raise InputError(f"its functions cannot be unfolded: {str(error)[:200]!a}") from None
    room = LARGEST_FILE
    for message in _messages(model.graph):
        if isinstance(message, onnx.TensorProto):
            if message.data_location == onnx.TensorProto.EXTERNAL:
                room -= _embed(message, path, room)
            message.ClearField("data_location")
            message.ClearField("external_data")
        for name in set(NOTES) & set(message.DESCRIPTOR.fields_by_name):
            message.ClearField(name)  # Notes name folders on the exporter's machine.
    return model, stated


def image_input(model: onnx.ModelProto) -> onnx.ValueInfoProto:
    weights = {tensor.name for tensor in model.graph.initializer}
    inputs = [given for given in model.graph.input if given.name not in weights]
    if len(inputs) != 1:
        raise InputError(f"the model has {len(inputs)} inputs. Export it with the picture alone.")
    return inputs[0]


def part(
    model: onnx.ModelProto, given: onnx.ValueInfoProto, outputs: Collection[str]
) -> bytes | None:
    """The graph from one tensor to others. None if they also need the model's input."""
    needed, nodes = set(outputs), []
    for node in reversed(model.graph.node):
        if needed.intersection(node.output) - {given.name}:
            nodes.append(node)
            inner = [m for m in _messages(node) if isinstance(m, onnx.NodeProto)]
            needed.update(name for each in inner for name in each.input)
    if image_input(model).name in needed - {given.name}:
        return None
    weights = [tensor for tensor in model.graph.initializer if tensor.name in needed]
    results = [onnx.ValueInfoProto(name=name) for name in outputs]
    graph = onnx.helper.make_graph(nodes[::-1], "imported", [given], results, weights)
    version = max(model.ir_version, 4)  # Before that, weights had to be inputs too.
    made = onnx.ModelProto(ir_version=version, opset_import=model.opset_import, graph=graph)
    return made.SerializeToString()


def lineage(model: onnx.ModelProto, output: str) -> Iterator[onnx.NodeProto]:
    """The nodes from an output back toward the picture, by the first input that depends on it."""
    varying: dict[str, tuple[onnx.NodeProto, str] | None] = {image_input(model).name: None}
    for node in model.graph.node:
        if source := next((name for name in node.input if name in varying), None):
            varying |= {name: (node, source) for name in node.output if name not in varying}
    while step := varying.get(output):
        node, output = step
        yield node


def _value(text: str) -> Any:
    """Exporters write JSON, Python literals or bare words."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return text


def _messages(message: Any) -> Iterator[Any]:
    yield message
    for field in message.DESCRIPTOR.fields:
        if field.message_type:
            value = getattr(message, field.name)
            several = not isinstance(value, Message)
            for inner in value if several else [value] * message.HasField(field.name):
                yield from _messages(inner)


def _embed(tensor: onnx.TensorProto, path: Path, room: int) -> int:
    entries = {entry.key: entry.value for entry in tensor.external_data}
    name, allowed = entries.get("location", ""), [path.name + suffix for suffix in WEIGHTS]
    if name not in allowed:
        raise InputError(
            f"it keeps weights in {name[:100]!r}, and capsight reads only {allowed[0]} beside it. "
            "If the files were renamed, give them their old names. Or export it as one file."
        )
    weights = path.with_name(name)
    if weights.is_symlink() or not weights.is_file():
        raise InputError(f"its weights, {name}, are missing or only a link. Copy them beside it.")
    size = weights.stat().st_size
    with suppress(ValueError), weights.open("rb") as file:
        start = int(entries.get("offset", 0))
        length = int(entries.get("length", size - start))
        if 0 <= start <= start + length <= size and length <= room:
            file.seek(start)
            tensor.raw_data = file.read(length)
            return length
    raise InputError(f"its weights, {name}, are cut short or are another model's. Copy them again.")
