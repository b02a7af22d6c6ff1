import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

from capsight.network.graph import Graph


def small_network():
    """One disease, whose map is the red plane and whose logit is that map's mean."""
    nodes = [
        helper.make_node("Conv", ["square", "weight"], ["maps"]),
        helper.make_node("ReduceMean", ["maps"], ["logits"], axes=[2, 3], keepdims=0),
        helper.make_node("Relu", ["maps"], ["features"]),
    ]
    weight = numpy_helper.from_array(np.float32([1, 0, 0]).reshape(1, 3, 1, 1), "weight")
    square = helper.make_tensor_value_info("square", TensorProto.FLOAT, [1, 3, 32, 32])
    names = "logits", "maps", "features"
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
    graph = helper.make_graph(nodes, "small", [square], outputs, [weight])
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def test_a_graph_of_plain_arithmetic_runs():
    picture = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
    logits, maps, _ = Graph(small_network().SerializeToString()).run(picture)
    assert np.array_equal(maps[0], picture[..., 0])
    assert logits[0] == pytest.approx(picture[..., 0].mean())


def test_a_graph_cannot_read_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = small_network()
    weight = model.graph.initializer[0]
    (tmp_path / "weights.bin").write_bytes(weight.raw_data)
    weight.ClearField("raw_data")
    weight.data_location = TensorProto.EXTERNAL
    weight.external_data.add(key="location", value="weights.bin")
    with pytest.raises(ValueError, match="more than arithmetic"):
        Graph(model.SerializeToString())


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [("op_type", "Loop", "the operator 'Loop'"), ("domain", "custom", "the domain 'custom'")],
)
def test_a_graph_cannot_loop_or_call_custom_operators(field, value, message):
    model = small_network()
    setattr(model.graph.node[2], field, value)
    with pytest.raises(ValueError, match=message):
        Graph(model.SerializeToString())


@given(st.integers(0, 200), st.binary(max_size=8))
def test_a_damaged_graph_is_a_value_error(length, tail):
    with pytest.raises(ValueError, match="the network"):
        Graph(small_network().SerializeToString()[:length] + tail)
