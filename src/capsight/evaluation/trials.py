"""Tested frames as columns, and their figures by fold, group, source and outline."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from natsort import natsorted

from capsight.datasets.masks import is_boxes
from capsight.datasets.sample import Sample
from capsight.detector import NORMAL
from capsight.evaluation.metrics import Figures, Floats, confusion, intervals, measure
from capsight.evaluation.outcomes import Outcome
from capsight.evaluation.predictions import normal_score


@dataclass(frozen=True)
class Trial:
    """A labelled frame, and what a model made of it."""

    sample: Sample
    fold: str | None
    outcome: Outcome


def diseases_of(trials: Iterable[Trial]) -> list[str]:
    return sorted({disease for trial in trials for disease in trial.outcome.scores})


def columns(trials: Sequence[Trial]) -> tuple[list[str], list[str], dict[str, Floats]]:
    """The truth, the labels given, and each class's scores, as `measure` takes them."""
    outcomes = [trial.outcome for trial in trials]
    abnormality = np.array([outcome.abnormality for outcome in outcomes], dtype=float)
    scores = {
        disease: np.where(
            np.isnan(abnormality), np.nan, [o.scores.get(disease, 0) for o in outcomes]
        )
        for disease in diseases_of(trials)
    }
    scores[NORMAL] = normal_score(abnormality)
    return [t.sample.label for t in trials], [o.label for o in outcomes], scores


def summarize(trials: Sequence[Trial], seed: int) -> Figures:
    truth, labels, scores = columns(trials)
    classes, called, counts = confusion(truth, labels)
    by_source = _by(trials, [trial.sample.source for trial in trials])
    by_group = _by(trials, [trial.sample.group for trial in trials])
    by_fold = _by(trials, [trial.fold for trial in trials])
    return {
        **measure(truth, labels, scores),
        "intervals": intervals(truth, labels, scores, [t.sample.group for t in trials], seed),
        "confusion": {
            name: dict(zip(called, row, strict=True))
            for name, row in zip(classes, counts.tolist(), strict=True)
        },
        "against_own_source": [
            {"disease": disease, "source": source, **_against_normal(each, disease)}
            for source, each in by_source.items()
            for disease in sorted({trial.sample.label for trial in each} - {NORMAL})
        ],
        "outlines": {
            disease: _outlines(each)
            for disease, each in _by(trials, truth).items()
            if any(trial.outcome.dice is not None for trial in each)
        },
        "per_source": {name: measure(*columns(each)) for name, each in by_source.items()},
        "per_fold": {name: measure(*columns(each)) for name, each in by_fold.items()},
        "per_group": {name: measure(*columns(each)) for name, each in by_group.items()},
    }


def _by(trials: Sequence[Trial], keys: Sequence[str | None]) -> dict[str, list[Trial]]:
    parts = defaultdict(list)
    for trial, key in zip(trials, keys, strict=True):
        if key is not None:
            parts[key].append(trial)
    return {key: parts[key] for key in natsorted(parts)}


def _against_normal(trials: Sequence[Trial], disease: str) -> Figures:
    """One disease against normal frames from the same camera, which the camera cannot explain."""
    pair = [trial for trial in trials if trial.sample.label in (disease, NORMAL)]
    figures = measure(*columns(pair))["per_class"][disease]
    normal = len(pair) - figures["n"]
    return {
        "n": figures["n"],
        "normal": normal,
        "sensitivity": figures["sensitivity"],
        **{key: figures[key] if normal else None for key in ("specificity", "accuracy", "auc")},
    }


def _outlines(trials: Sequence[Trial]) -> Figures:
    masked = [trial for trial in trials if trial.outcome.dice is not None]
    dice = np.array([trial.outcome.dice for trial in masked], dtype=float)
    called = [trial.outcome.label == trial.sample.label for trial in masked]
    return {
        "n": len(masked),
        "from_boxes": sum(is_boxes(trial.sample) for trial in masked),
        "mean_dice": float(dice.mean()),
        "mean_dice_as_called": float((dice * called).mean()),
    }
