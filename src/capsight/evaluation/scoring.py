"""Metrics for anybody's predictions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from capsight.datasets.faults import repeat_faults
from capsight.datasets.matching import match
from capsight.datasets.predictions import read_predictions
from capsight.datasets.reading import read_datasets
from capsight.datasets.sample import Sample
from capsight.datasets.table import refuse_faults
from capsight.detector import NORMAL, THRESHOLD, UNREADABLE
from capsight.evaluation.metrics import FORMAT, NO_GROUPS, Floats, Metrics, intervals, measure


def score(predictions: Path, truth: Path) -> Metrics:
    """The metrics over the labelled frames that have a prediction, and what was left over."""
    table = predictions / "frames.csv" if predictions.is_dir() else predictions
    once: dict[str, Sample] = {}
    refuse_faults(truth, repeat_faults(read_datasets([truth], need_frames=False), once))
    samples = list(once.values())
    classes = sorted({sample.label for sample in samples})
    given = read_predictions(table, samples)
    pairs, by_file_name = match(table, given.rows, samples)

    scored, rows = [samples[i] for i in pairs], list(pairs.values())
    missing = [sample for i, sample in enumerate(samples) if i not in pairs]
    labels = [given.labels[i] for i in rows]
    scores = {name: values[rows] for name, values in given.scores.items()}
    columns = [sample.label for sample in scored], labels, scores
    cross_validated = {"truth", "fold"} <= set(given.rows[0].cells)
    complete = not missing or (cross_validated and _kept_for_training(missing, scored))

    notes = given.notes
    if missing:
        notes.append(
            f"No prediction for {len(missing):,} of the {len(samples):,} labelled frames, such as "
            f"{missing[0].name}. The figures leave them out."
        )
    if extra := len({tuple(row.cells.values()) for row in given.rows}) - len(rows):
        notes.append(f"No truth for {extra:,} of the {len(given.rows):,} predictions.")
    if by_file_name:
        notes.append("The two tables' folders differ, so frames were paired by file name alone.")
    if foreign := sorted(set(labels) - {*classes, NORMAL, UNREADABLE}):
        notes.append(f"The truth has no {', '.join(foreign)}: those labels count as mistakes.")
    if scores and (unscored := sorted(set(columns[0]) - set(scores))):
        notes.append(f"No scores for {', '.join(unscored)}: the AUC is over the other classes.")
    if any(sample.group is None for sample in scored):
        notes.append(NO_GROUPS)
    return {
        "format": FORMAT,
        **measure(*columns),
        "intervals": intervals(*columns, [sample.group for sample in scored]),
        "score_above_half": _above_half(columns[0], scores),
        "complete": complete,
        "without_prediction": len(missing),
        "without_truth": extra,
        "notes": notes,
    }


def _above_half(truth: Sequence[str], scores: Mapping[str, Floats]) -> Metrics:
    """Each class called wherever its own score reaches 0.5, as Capsule Vision 2024 reports it."""
    metrics = {}
    for name in sorted(set(truth) & set(scores)):
        if not (scores[name] < 0).any():  # not probabilities
            called = np.where(scores[name] >= THRESHOLD, name, "")
            called = np.where(np.isnan(scores[name]), UNREADABLE, called)
            metrics[name] = measure(truth, called, {name: scores[name]})["per_class"][name]
    return metrics


def _kept_for_training(missing: Sequence[Sample], scored: Sequence[Sample]) -> bool:
    """Whether only whole classes, groups or folds lack predictions, as `evaluate` leaves them."""
    labels, groups, folds = (
        {getattr(sample, column) for sample in scored} for column in ("label", "group", "fold")
    )
    return all(
        s.label not in labels or s.group not in groups or s.fold not in folds for s in missing
    )
