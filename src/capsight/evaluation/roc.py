"""ROC curves as counts by group, so that a resample of groups need not visit the frames."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

AT_SPECIFICITY = {f"sensitivity_at_{percent}_specificity": percent for percent in (95, 98)}
RANKED = ("auc", *AT_SPECIFICITY)


class ScoreCounts(NamedTuple):
    """How many of a group's positive, or negative, frames have a score."""

    score: Floats  # infinite for an unreadable frame
    positive: NDArray[np.bool_]
    group: NDArray[np.int32]
    frames: NDArray[np.int32]


def worst_if_unread(positive: ArrayLike, score: ArrayLike) -> Floats:
    values = np.asarray(score, dtype=float)
    return np.where(np.isnan(values), np.where(positive, -np.inf, np.inf), values)


def count_scores(positive: NDArray[np.bool_], score: ArrayLike, group: Codes) -> ScoreCounts:
    values, rank = np.unique(worst_if_unread(positive, score), return_inverse=True)
    groups = group.max(initial=0) + 1
    keys, frames = np.unique((rank * groups + group) * 2 + positive, return_counts=True)
    rank, group = np.divmod(keys // 2, groups)
    return ScoreCounts(values[rank], keys % 2 == 1, group.astype("i4"), frames.astype("i4"))


class Roc:
    def __init__(self, parts: Sequence[ScoreCounts], groups: int) -> None:
        score, positive, group, frames = map(np.concatenate, zip(*parts, strict=True))
        rank = np.unique(score, return_inverse=True)[1]
        # A run of scores that only positives have, or only negatives, is one step of the curve.
        kind = np.sign(np.bincount(rank, positive)) - np.sign(np.bincount(rank, ~positive))
        step = np.cumsum(np.append(False, (kind[1:] != kind[:-1]) | (kind[1:] == 0)))
        shape = step[-1] + 1, groups
        self.positives, self.negatives = (
            csr_array((frames[side], (step[rank[side]], group[side])), shape, float)
            for side in (positive, ~positive)
        )

    def points(self, weights: Floats) -> tuple[Floats, Floats]:
        """The positives above each threshold and the negatives below it, from the lowest up.

        `weights` is (groups, resamples).
        """
        positives, negatives = (
            np.vstack([np.zeros(weights.shape[1]), side @ weights]).cumsum(axis=0)
            for side in (self.positives, self.negatives)
        )
        return positives[-1] - positives, negatives


def ranked_metrics(found: Floats, cleared: Floats) -> dict[str, Floats]:
    """Of `Roc.points`. Ties count half in the AUC, and no threshold parts them."""
    positives, negatives = found[0], cleared[-1]
    undefined = np.where(positives * negatives > 0, 0, np.nan)
    area = (np.diff(cleared, axis=0) * (found[1:] + found[:-1])).sum(axis=0) / 2
    metrics = {"auc": area / (positives * negatives + undefined)}
    for name, percent in AT_SPECIFICITY.items():
        lowest = (100 * cleared >= percent * negatives).argmax(axis=0)
        metrics[name] = found[lowest, np.arange(len(lowest))] / (positives + undefined)
    return metrics
