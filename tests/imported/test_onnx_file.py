import json
from contextlib import suppress

import numpy as np
import onnx
import PIL.Image
import pytest
import timm
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from onnxruntime.quantization import quantize_dynamic

from capsight import InputError
from capsight.frames.synthetic import synthetic_frame
from capsight.imported.importing import import_model
from capsight.imported.onnx_file import read_onnx
from capsight.imported.options import ImportOptions
from capsight.imported.wrapping import wrap
from capsight.models.model import Model
from tests.onnx_models import CLASSES, classifier

FRAMES = [synthetic_frame(label, 3, 96)[0] for label in CLASSES]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "dynamo"), [("test_resnet", True), ("test_resnet", False), ("test_vit", False)]
)
def test_a_timm_export_predicts_as_timm_does(tmp_path, name, dynamo):
    torch.manual_seed(0)
    network = timm.create_model(name, num_classes=3).eval()
    torch.nn.init.normal_(network.get_classifier().weight, std=0.3)
    small = [PIL.Image.fromarray(f).resize((160, 160), PIL.Image.BICUBIC) for f in FRAMES]
    pixels = (np.array(small) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    batch = torch.tensor(pixels).float().permute(0, 3, 1, 2)
    torch.onnx.export(network, (batch[:1],), tmp_path / "m.onnx", dynamo=dynamo)
    model = import_model(tmp_path / "m.onnx", ImportOptions(CLASSES, resize="bicubic"))
    scores = np.array([list(found.scores.values()) for found in model.predict(FRAMES)])
    assert scores == pytest.approx(network(batch).softmax(1)[:, 1:].detach().numpy(), abs=1e-3)
    assert (model.detector.head is not None) == (name == "test_resnet")
    assert (tmp_path / "m.onnx.data").exists() == dynamo
    assert b"site-packages" not in model.detector.session.content


def test_functions_branches_and_quantized_operators_import(wrapped, saved, tmp_path):
    branch = "branch () => (float[1, 3] same) { same = Identity(logits) }"
    branching = classifier(f"y = If<then_branch = {branch}, else_branch = {branch}>(on)", on=True)
    calling = classifier("y = mine.Same(logits)")
    calling.opset_import.add(domain="mine", version=1)
    function = '<domain: "mine", opset_import: ["": 17]> Same (a) => (b) { b = Identity(a) }'
    calling.functions.append(onnx.parser.parse_function(function))
    quantize_dynamic(saved(classifier()), tmp_path / "int8.onnx")
    for model in (branching, calling, onnx.load(tmp_path / "int8.onnx")):
        assert [found.label for found in Model(wrapped(model), {}).predict(FRAMES)] == CLASSES


def test_names_and_normalization_come_from_optimums_configs(wrapped, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"id2label": dict(enumerate(CLASSES))}))
    (tmp_path / "preprocessor_config.json").write_text('{"image_mean": [0.5, 0.5, 0.5]}')
    detector = wrapped(classifier(), classes=None, normalize=None)
    assert (detector.diseases, detector.before.mean) == (("bleeding", "ulcer"), (0.5,) * 3)


def with_outside_weights(folder, **entries):
    model = classifier()
    weights = model.graph.initializer[0]
    (folder / "secret").write_bytes(weights.raw_data)
    weights.ClearField("raw_data")
    weights.data_location = onnx.TensorProto.EXTERNAL
    for key, value in entries.items():
        weights.external_data.add(key=key, value=value)
    (folder / "m.onnx").write_bytes(model.SerializeToString())
    return folder / "m.onnx"


def test_weights_come_only_from_the_models_own_data_file(tmp_path):
    for location in ("secret", f"../{tmp_path.name}/secret", str(tmp_path / "secret")):
        with pytest.raises(InputError, match="reads only"):
            read_onnx(with_outside_weights(tmp_path, location=location))
    path = with_outside_weights(tmp_path, location="m.onnx_data")
    with pytest.raises(InputError, match="missing"):
        read_onnx(path)
    (tmp_path / "secret").rename(tmp_path / "m.onnx_data")
    assert read_onnx(path)[0] == classifier()
    with pytest.raises(InputError, match="cut short"):
        read_onnx(with_outside_weights(tmp_path, location="m.onnx_data", length="37"))


@settings(max_examples=300)
@given(place=st.floats(0, 0.999), byte=st.integers(0, 255))
def test_a_damaged_file_is_refused_or_still_works(tmp_path_factory, place, byte):
    content = bytearray(classifier(stated={"names": CLASSES}).SerializeToString())
    content[int(place * len(content))] = byte
    (path := tmp_path_factory.getbasetemp() / "damaged.onnx").write_bytes(content)
    with suppress(InputError):
        assert wrap(path, ImportOptions())[0]["after"]["kind"] == "classifier"
