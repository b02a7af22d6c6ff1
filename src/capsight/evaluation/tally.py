"""Frames' truth and predictions, counted once by group. A resample only weighs the groups anew."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from capsight.datasets.folds import Column, group_codes
from capsight.detector import NORMAL, THRESHOLD, UNREADABLE
from capsight.evaluation.roc import (
    RANKED,
    Codes,
    Floats,
    Roc,
    ScoreCounts,
    count_scores,
    ranked_metrics,
)

Metrics = dict[str, Any]
Truth = tuple[str, ...]  # a frame's classes


class CodedFrames(NamedTuple):
    truths: Sequence[Truth]
    truth: Codes
    labels: Sequence[str]
    label: Codes
    scores: Mapping[str, ArrayLike]  # by class, normal included; NaN for an unreadable frame
    group: Codes

    @classmethod
    def of(
        cls,
        truth: Column,
        labels: Column,
        scores: Mapping[str, ArrayLike] | None = None,
        groups: Column | None = None,
    ) -> Self:
        """A frame's truth is a class, or a tuple of them."""
        truths = [t if isinstance(t, tuple) else (str(t),) for t in dict.fromkeys(truth)]
        group = np.zeros(len(truth), np.intp) if groups is None else group_codes(groups)
        given = list(map(str, dict.fromkeys(labels)))
        return cls(truths, group_codes(truth), given, group_codes(labels), scores or {}, group)


class Tally:
    """A cell is one truth with one label. All parts score the same classes."""

    def __init__(self, parts: Iterable[CodedFrames], groups: int = 1) -> None:
        cells: dict[tuple[Truth, str], int] = {}
        counted, scored = [], defaultdict(list)
        for part in parts:
            pairs, pair = np.unique(part.truth * len(part.labels) + part.label, return_inverse=True)
            both = zip(*np.divmod(pairs, len(part.labels)), strict=True)
            ids = [cells.setdefault((part.truths[t], part.labels[n]), len(cells)) for t, n in both]
            groups = max(groups, int(part.group.max()) + 1)
            keys, frames = np.unique(np.array(ids)[pair] * groups + part.group, return_counts=True)
            counted.append((frames, *np.divmod(keys, groups)))
            for name, score in part.scores.items():
                positive = np.array([name in truth for truth in part.truths])[part.truth]
                scored[name].append(count_scores(positive, score, part.group))
        frames, cell, group = map(np.concatenate, zip(*counted, strict=True))
        self.counts = csr_array((frames, (cell, group)), (len(cells), groups), float)
        self.groups = groups
        self.classes = sorted({name for truth, _ in cells for name in truth})
        others = sorted({label for _, label in cells} - {*self.classes, UNREADABLE})
        self.columns = [*self.classes, *others, UNREADABLE]

        # Each is (classes or columns, cells). In the confusion matrix a frame has one row.
        self.positive = np.array([[name in truth for truth, _ in cells] for name in self.classes])
        self.called = np.equal.outer(self.columns, [label for _, label in cells])
        self.row = np.equal.outer(self.classes, [n if n in t else t[0] for t, n in cells])
        scored_classes = [name for name in self.classes if name in scored]
        self.above_half = {name: _above_half(scored[name]) for name in scored_classes}
        self.rocs = {name: Roc(scored.pop(name), self.groups) for name in scored_classes}

    @property
    def one_group(self) -> list[tuple[str, ...]]:
        """The keys of metrics on which every resample would agree."""
        spread = ((self.positive @ self.counts) > 0).sum(axis=1)
        return [("per_class", name) for name, n in zip(self.classes, spread, strict=True) if n < 2]

    def confusion(self) -> Codes:
        return ((self.row * self.counts.sum(axis=1)) @ self.called.T).astype(np.intp)

    def sizes(self) -> dict[str, int]:
        frames = self.positive @ self.counts.sum(axis=1)
        return dict(zip(self.classes, map(int, frames), strict=True))

    def metrics(self, weights: Floats) -> Metrics:
        """Each metric for each column of `weights`, which is (groups, resamples)."""
        counts, k = self.counts @ weights, len(self.classes)
        n, real, called = counts.sum(axis=0), self.positive @ counts, self.called @ counts
        hits = (self.positive & self.called[:k]) @ counts
        unread = (~self.positive & self.called[-1]) @ counts  # among the other classes' frames
        lesion_ranked = dict.fromkeys(RANKED, n * np.nan)
        ranked = dict.fromkeys(self.classes, lesion_ranked)
        for name, roc in self.rocs.items():
            found, cleared = roc.points(weights)
            ranked[name] = ranked_metrics(found, cleared)
            if name == NORMAL:
                lesion_ranked = ranked_metrics(cleared[::-1], found[::-1])
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            each = _rates(n, real, called[:k], hits, unread)
            each |= {key: np.array([ranked[name][key] for name in self.classes]) for key in RANKED}
            # NaN where a resample lacks a class, since a mean over fewer is another metric.
            whole = np.where(real.all(axis=0), 0, np.nan)
            mean = {name: np.nanmean(values, axis=0) + whole for name, values in each.items()}
            precision, recall = mean["precision"], mean["sensitivity"]
            right, rows = hits.sum(axis=0), self.row @ counts
            spread = np.sqrt((n**2 - (rows**2).sum(axis=0)) * (n**2 - (called**2).sum(axis=0)))
            agreement = right * n - (rows * called[:k]).sum(axis=0)
            return {
                "accuracy": right / n,
                "balanced_accuracy": recall,
                "precision": precision,
                "recall": recall,
                "specificity": mean["specificity"],
                "f1": mean["f1"],
                "f1_of_means": np.nan_to_num(2 * precision * recall / (precision + recall)) + whole,
                "mcc": np.where(spread > 0, agreement / spread, whole),
                "auc": mean["auc"],
                **self._any_lesion(counts, lesion_ranked),
                "per_class": {
                    name: {metric: values[i] for metric, values in each.items()}
                    for i, name in enumerate(self.classes)
                },
            }

    def _any_lesion(self, counts: Floats, ranked: Metrics) -> Metrics:
        """Naming the wrong disease still counts as finding a lesion."""
        sick = self.row[np.not_equal(self.classes, NORMAL)].any(axis=0)
        clear = self.called[np.equal(self.columns, NORMAL)].any(axis=0)
        alarm = ~clear & ~self.called[-1]
        found, cleared, normal = (sick & alarm) @ counts, (~sick & clear) @ counts, ~sick @ counts
        return {
            "false_alarms_per_1000": 1000 * ((~sick & alarm) @ counts) / normal,
            "any_lesion": {
                "accuracy": (found + cleared) / counts.sum(axis=0),
                "sensitivity": found / (sick @ counts),
                "specificity": cleared / normal,
                **ranked,
            },
        }


def _rates(n: Floats, real: Floats, called: Floats, hits: Floats, unread: Floats) -> Metrics:
    absent = np.where(real > 0, 0, np.nan)
    return {
        "sensitivity": hits / real,
        "specificity": 1 - (called - hits + unread) / (n - real) + absent,
        "accuracy": 1 - (called + real - 2 * hits + unread) / n + absent,
        "precision": np.nan_to_num(hits / called) + absent,
        "f1": 2 * hits / (real + called) + absent,
    }


def _above_half(parts: Sequence[ScoreCounts]) -> Metrics | None:
    """A class called wherever its own probability reaches 0.5. None for other kinds of score."""
    score, positive, _, frames = map(np.concatenate, zip(*parts, strict=True))
    read = np.isfinite(score)
    if (score[read] < 0).any():
        return None
    called = read & (score >= THRESHOLD)
    kinds = True, positive, called, positive & called, ~positive & ~read
    with np.errstate(all="ignore"):
        return _rates(*(frames.sum(where=kind, dtype=float) for kind in kinds))
