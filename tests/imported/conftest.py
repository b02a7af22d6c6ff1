from itertools import count

import onnx
import pytest

from capsight.imported.detector import ImportedDetector
from capsight.imported.options import ImportOptions
from capsight.imported.wrapping import wrap
from tests.drawn_studies import decide, draw  # noqa: F401
from tests.onnx_models import CLASSES


@pytest.fixture
def saved(tmp_path):
    """saved(model) is the path of a new ONNX file."""
    numbers = count()

    def save(model):
        onnx.save(model, path := tmp_path / f"model-{next(numbers)}.onnx")
        return path

    return save


@pytest.fixture
def wrapped(saved):
    """wrapped(model, option=...) is its detector, made in this process to save time."""

    def make(model, **options):
        options = ImportOptions(**{"classes": CLASSES, "normalize": "unit"} | options)
        return ImportedDetector.from_state(*wrap(saved(model), options)[:2])

    return make
