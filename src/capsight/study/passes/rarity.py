"""How unusual a frame's scene is for its patient."""

import numpy as np
from numpy.typing import NDArray

from capsight.distances import squared_distances
from capsight.frames.color_grid import Floats
from capsight.study.passes.appearance import (
    SAME_VIEW,
    Frames,
    blocks,
    mean_features,
)
from capsight.study.table import Table

MOST_RARE = 3  # standard deviations, either way
FEWEST_SCENES, MOST_SCENES = 50, 2000  # that stand for the study
NEAREST = 3  # scenes
# A share of the study, and at least so many frames: a lesion is not its own match.
APART = 0.002, 10
RIDGE = 0.3  # of the mean variance
SQUARES = 0.01, 1e4  # bounds of a squared distance, for exact copies and for no match at all
COLOR_SHARE = 1 / 3  # beside the detector's features, if it has any


def rarity(table: Table, layouts: Floats, frames: Frames) -> NDArray[np.float64]:
    """In standard deviations of the study's own scenes. 0 in a study too short to tell."""
    moved = np.linalg.norm(np.diff(layouts, axis=0), axis=1) > SAME_VIEW
    scenes = np.flatnonzero(np.append(True, moved) & ~table.unreadable)
    if len(scenes) < FEWEST_SCENES:
        return np.zeros(len(frames))
    scenes = scenes[np.unique(np.linspace(0, len(scenes) - 1, MOST_SCENES).astype(int))]
    frames, apart = np.append(scenes, frames), max(APART[0] * len(table), APART[1])
    rare = _isolation(layouts[frames], frames, len(scenes), apart)
    if (features := mean_features(table, frames)).any():
        by_features = _isolation(features, frames, len(scenes), apart)
        rare = COLOR_SHARE * rare + (1 - COLOR_SHARE) * by_features
    # Rounded, so that a matrix product's last digits do not order equal scenes.
    return rare.clip(-MOST_RARE, MOST_RARE).round(2)


def _isolation(vectors: Floats, frames: Frames, scenes: int, apart: float) -> NDArray[np.float64]:
    """The log distance to the nearest of the first `scenes` frames, for each of the others."""
    # In single precision: under Wine, NumPy can crash in a large product of doubles.
    centered = (vectors - vectors[:scenes].mean(axis=0)).astype(np.float32)
    variances, axes = np.linalg.eigh(centered[:scenes].T @ centered[:scenes] / scenes)
    whitening = axes / np.sqrt(variances + RIDGE * variances.mean() + 1e-12)
    white = centered @ whitening.astype(np.float32)
    starts = np.searchsorted(frames[:scenes], frames - apart)
    ends = np.searchsorted(frames[:scenes], frames + apart, "right")
    distances = np.zeros(len(frames))
    for block in blocks(len(frames)):
        squares = squared_distances(white[block], white[:scenes])
        for row, start, end in zip(squares, starts[block], ends[block], strict=True):
            row[start:end] = np.inf
        for _ in range(NEAREST):
            nearest = np.arange(len(squares)), squares.argmin(axis=1)
            distances[block] += np.sqrt(squares[nearest].clip(*SQUARES)) / NEAREST
            squares[nearest] = np.inf
    usual, levels = np.split(np.log(distances), [scenes])
    return (levels - np.median(usual)) / max(usual.std(), 0.1)
