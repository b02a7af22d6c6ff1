"""Tested frames as columns, and their metrics by fold, group, source and outline."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from natsort import natsorted

from capsight.datasets.masks import is_boxes
from capsight.datasets.predictions import normal_score
from capsight.detector import NORMAL
from capsight.evaluation.inference import FramePrediction
from capsight.evaluation.metrics import Floats, Metrics, confusion, intervals, measure
from capsight.evaluation.tally import Truth


def diseases_of(tested: Iterable[FramePrediction]) -> list[str]:
    return sorted({disease for frame in tested for disease in frame.scores})


def columns(tested: Sequence[FramePrediction]) -> tuple[list[Truth], list[str], dict[str, Floats]]:
    """The truth, the labels given, and each class's scores, as `measure` takes them."""
    abnormality = np.array([frame.abnormality for frame in tested], dtype=float)
    scores = {
        disease: np.where(np.isnan(abnormality), np.nan, [t.scores.get(disease, 0) for t in tested])
        for disease in diseases_of(tested)
    }
    scores[NORMAL] = normal_score(abnormality)
    return [t.sample.labels for t in tested], [t.label for t in tested], scores


def summarize(tested: Sequence[FramePrediction], seed: int) -> Metrics:
    truth, labels, scores = columns(tested)
    classes, called, counts = confusion(truth, labels)
    parts = {
        part: _by(tested, [getattr(frame.sample, part) for frame in tested])
        for part in ("source", "fold", "group")
    }
    return {
        **measure(truth, labels, scores),
        "intervals": intervals(truth, labels, scores, [t.sample.group for t in tested], seed),
        "confusion": {
            name: dict(zip(called, row, strict=True))
            for name, row in zip(classes, counts.tolist(), strict=True)
        },
        "against_own_source": [
            {"disease": disease, "source": source, **_against_normal(each, disease)}
            for source, each in parts["source"].items()
            for disease in sorted({n for t in each for n in t.sample.labels} - {NORMAL})
        ],
        "outlines": {
            disease: _outlines(each)
            for disease, each in _by(tested, [t.sample.label for t in tested]).items()
            if any(frame.dice is not None for frame in each)
        },
        **{
            f"per_{part}": {name: measure(*columns(each)) for name, each in split.items()}
            for part, split in parts.items()
        },
    }


def _by(
    tested: Sequence[FramePrediction], keys: Sequence[str | None]
) -> dict[str, list[FramePrediction]]:
    parts = defaultdict(list)
    for frame, key in zip(tested, keys, strict=True):
        if key is not None:
            parts[key].append(frame)
    return {key: parts[key] for key in natsorted(parts)}


def _against_normal(tested: Sequence[FramePrediction], disease: str) -> Metrics:
    """One disease against normal frames from the same camera, which the camera cannot explain."""
    pair = [frame for frame in tested if {disease, NORMAL} & {*frame.sample.labels}]
    metrics = measure(*columns(pair))["per_class"][disease]
    normal = len(pair) - metrics["n"]
    return {
        "n": metrics["n"],
        "normal": normal,
        "sensitivity": metrics["sensitivity"],
        **{key: metrics[key] if normal else None for key in ("specificity", "accuracy", "auc")},
    }


def _outlines(tested: Sequence[FramePrediction]) -> Metrics:
    masked = [frame for frame in tested if frame.dice is not None]
    dice = np.array([frame.dice for frame in masked], dtype=float)
    called = [frame.label in frame.sample.labels for frame in masked]
    return {
        "n": len(masked),
        "from_boxes": sum(is_boxes(frame.sample) for frame in masked),
        "mean_dice": float(dice.mean()),
        "mean_dice_as_called": float((dice * called).mean()),
    }
