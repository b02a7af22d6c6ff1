"""Finds bleeding, ulcers and tumors in capsule endoscopy studies. Not a medical device."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command starts without NumPy or scikit-learn.
_HOMES = {
    "HierarchicalSVC": "capsight.mlda.hierarchy",
    "InputError": "capsight.errors",
    "MldaFeatures": "capsight.mlda.features",
    "Study": "capsight.study.folder",
    "compare": "capsight.evaluation.comparison.comparing",
    "evaluate": "capsight.evaluation.evaluating",
    "load_model": "capsight.models.file",
    "scan": "capsight.study.scanning",
    "score": "capsight.evaluation.scoring",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'capsight' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
