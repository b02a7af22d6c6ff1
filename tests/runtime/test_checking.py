import pytest

from capsight import InputError
from capsight.runtime.checking import check_graph
from tests.onnx_models import classifier

LOOPING = "branch () => (float[1, 3] out) { out = Loop(logits) }"


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (f"y = If<then_branch = {LOOPING}>(bias)", "operator 'Loop'"),
        ("y = RandomNormalLike(logits)", "operator 'RandomNormalLike'"),
        ("y = com.microsoft.EPContext(logits)", "operator 'EPContext'"),
        ("y = ai.onnx.contrib.Add(logits)", "domain 'ai.onnx.contrib'"),
        ('y = Constant<value = string[1] {"text"}>()', "more than arithmetic"),
        (f'y = Constant<value_string = "{"x" * 65}">()', "long text"),
    ],
)
def test_only_arithmetic_passes(ending, message):
    with pytest.raises(InputError, match=message):
        check_graph(classifier(ending).SerializeToString())
