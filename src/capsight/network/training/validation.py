"""The metrics that a model's card gives for the groups kept back in training."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from capsight.datasets.sample import Sample
from capsight.detector import NORMAL, THRESHOLD
from capsight.network.fusion import Floats


def metrics(samples: Sequence[Sample], scores: Floats, diseases: Sequence[str]) -> dict[str, Any]:
    """Each disease against the normal frames of its own sources, so the camera cannot help."""
    if not samples:
        return {"how": "Too few groups to keep any back: scores are not calibrated on this data."}
    grouped = all(sample.group for sample in samples)
    result: dict[str, Any] = {
        "how": f"On {'unseen groups' if grouped else 'frames (not unseen groups)'} that were kept "
        "back for most of training, each disease against normal frames of its own source. They "
        "also set the calibration, so sensitivity and specificity are a little optimistic. "
        "These are of the first look alone."
    }
    labels = np.array([sample.label for sample in samples])
    sources = np.array([sample.source or "" for sample in samples])
    abnormality = scores.sum(axis=1)
    for disease in diseases:
        ill = np.array([disease in sample.labels for sample in samples])
        well = (labels == NORMAL) & np.isin(sources, sources[ill])
        if not well.any():
            result[disease] = "not measured: no such frames were kept back beside normal ones"
            continue
        result[disease] = {
            "frames": int(ill.sum()),
            "groups": len({s.group for s in samples if disease in s.labels} - {None}),
            "called abnormal": round(float(np.mean(abnormality[ill] >= THRESHOLD)), 3),
            "specificity": round(float(np.mean(abnormality[well] < THRESHOLD)), 3),
            "AUC": round(float(roc_auc_score(ill[ill | well], abnormality[ill | well])), 3),
        }
    return result
