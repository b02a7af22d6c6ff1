"""Accuracy metrics, and their intervals."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from itertools import islice
from operator import getitem
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from capsight.datasets.folds import Column
from capsight.detector import NORMAL
from capsight.evaluation.roc import RANKED, Codes, Floats, Roc, count_scores, ranked_metrics
from capsight.evaluation.tally import CodedFrames, Metrics, Tally

FORMAT = 1  # of metrics.json, and of what `score` and `audit` print
RESAMPLES = 1000
BATCH = 20  # resamples that are in memory at once
NO_GROUPS = (
    "Frames with no group are resampled one by one. If they are neighbors in a video, the "
    "intervals are too narrow."
)


class Resampled(Protocol):
    """Counts by group, as a `Tally` has them."""

    groups: int

    @property
    def one_group(self) -> list[tuple[str, ...]]: ...

    def metrics(self, weights: Floats) -> Metrics: ...


def measure(
    truth: Column, labels: Column, scores: Mapping[str, ArrayLike] | None = None
) -> Metrics:
    """The metrics for these predictions. One that is not defined is None.

    A frame's truth is a class, or a tuple of them. `scores` holds a column for each class that has
    one, normal included, with NaN for unreadable frames. Averages are over the classes in `truth`.
    """
    return frame_metrics(Tally([CodedFrames.of(truth, labels, scores)]))


def intervals(
    truth: Column,
    labels: Column,
    scores: Mapping[str, ArrayLike] | None,
    groups: Column,
    seed: int = 0,
) -> Metrics | None:
    """95% intervals, shaped as `measure`'s metrics, from resampling whole groups.

    A frame whose group is None is resampled by itself. One group gives no interval.
    """
    return bounds(draws(Tally([CodedFrames.of(truth, labels, scores, groups)]), seed))


def frame_metrics(tally: Tally) -> Metrics:
    metrics, counts, sizes = estimates(tally), tally.confusion(), tally.sizes()
    for name, size in sizes.items():
        metrics["per_class"][name]["n"] = size
    metrics["any_lesion"]["n"] = int(counts.sum()) - sizes.get(NORMAL, 0)
    return {"n": int(counts.sum()), **metrics, "unreadable": int(counts[:, -1].sum())}


def above_half(tally: Tally, per_class: Metrics) -> Metrics:
    """Each class called wherever its own score reaches 0.5, as Capsule Vision 2024 reports it."""
    return {
        name: _each(_defined, rates) | {key: per_class[name][key] for key in (*RANKED, "n")}
        for name, rates in tally.above_half.items()
        if rates
    }


def estimates(tally: Resampled) -> Metrics:
    return _each(lambda values: _defined(values[0]), tally.metrics(np.ones((tally.groups, 1))))


def draws(tally: Resampled, seed: int = 0) -> Metrics | None:
    """Each metric in each resample. Tallies of the same groups get the same resamples."""
    if tally.groups < 2:
        return None
    weights = resamples(np.arange(tally.groups), seed)
    batches = (np.column_stack([*islice(weights, BATCH)]) for _ in range(RESAMPLES // BATCH))
    drawn = _each(lambda *parts: np.concatenate(parts), *map(tally.metrics, batches))
    for keys in tally.one_group:
        _each(lambda values: values.fill(np.nan), reduce(getitem, keys, drawn))
    return drawn


def bounds(drawn: Any) -> Any:
    """The middle 95% of each metric's draws, or None where too few are defined."""

    def middle(values: Floats) -> list[float] | None:
        kept = values[~np.isnan(values)]
        return np.percentile(kept, [2.5, 97.5]).tolist() if len(kept) >= RESAMPLES / 10 else None

    return None if drawn is None else _each(middle, drawn)


def resamples(groups: Codes, seed: int = 0) -> Iterator[Floats]:
    """How often each frame is drawn in each resample of whole groups, which count from 0."""
    n, rng = int(groups.max()) + 1, np.random.default_rng(seed)
    for _ in range(RESAMPLES):
        yield np.bincount(rng.integers(n, size=n), minlength=n)[groups].astype(float)


def confusion(truth: Column, labels: Column) -> tuple[list[str], list[str], Codes]:
    """The true classes, the labels given, and the count for each pair."""
    tally = Tally([CodedFrames.of(truth, labels)])
    counts = tally.confusion()
    shown = len(tally.columns) - (not counts[:, -1].any())
    return tally.classes, tally.columns[:shown], counts[:, :shown]


def auc(positive: ArrayLike, score: ArrayLike) -> float | None:
    """The area under the ROC curve, or None unless there are frames of both kinds."""
    return _defined(ranked_metrics(*_roc_points(positive, score))["auc"][0])


def roc_curve(positive: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    """The false and the true positive rates. It needs frames of both kinds."""
    found, cleared = _roc_points(positive, score)
    return 1 - cleared[:, 0] / cleared[-1], found[:, 0] / found[0]


def _roc_points(positive: ArrayLike, score: ArrayLike) -> tuple[Floats, Floats]:
    positive = np.asarray(positive, dtype=bool)
    roc = Roc([count_scores(positive, score, np.zeros(len(positive), np.intp))], groups=1)
    return roc.points(np.ones((1, 1)))


def dice(one: NDArray[np.bool_], other: NDArray[np.bool_]) -> float:
    return float(2 * (one & other).sum() / (one.sum() + other.sum()))


def _each(work: Callable[..., Any], *trees: Any) -> Any:
    """Apply `work` to the leaves of nested dicts of one shape."""
    if isinstance(trees[0], dict):
        return {key: _each(work, *(tree[key] for tree in trees)) for key in trees[0]}
    return work(*trees)


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
