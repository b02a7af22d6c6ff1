"""The grid that a classifier pools: what a study keeps of it, and its class activation maps."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from capsight.frames.color_grid import Floats
from capsight.runtime.session import Session

SIDE, DEPTH = 8, 64  # of what is kept
MAP_SIDE = 16  # at most
WHOLE = np.array([0.0, 0, 1, 1])


def features(grid: NDArray[Any], box: NDArray[np.float64]) -> Floats:
    """(SIDE, SIDE, depth), over a box that is given in shares of the grid."""
    cells = _pooled(grid, box, SIDE, SIDE)
    return cells if len(grid) <= DEPTH else cells @ _projection(len(grid))


def activation_map(
    grid: NDArray[Any], head: Session, probability: Callable[[NDArray[Any]], float]
) -> Floats:
    """The logit that the layers after the grid would give if all its cells were like this one.

    For pooling and a linear layer, that is the class activation map.
    """
    cells = _pooled(grid, WHOLE, *(min(side, MAP_SIDE) for side in grid.shape[1:]))
    filled, levels = np.empty(head.shape, head.dtype), np.empty(cells.shape[:2])
    for place in np.ndindex(levels.shape):
        filled[:] = cells[place][:, None, None]
        levels[place] = probability(head.run(filled)[0][0])
    levels = levels.clip(1e-7, 1 - 1e-7)
    return np.log(levels / (1 - levels)).astype(np.float32)


def _pooled(grid: NDArray[Any], box: NDArray[np.float64], rows: int, columns: int) -> Floats:
    depth, height, width = grid.shape
    across = grid.reshape(-1, width) @ _shares(box[0], box[2], width, columns).T
    lines = across.reshape(depth, height, columns).transpose(1, 2, 0).reshape(height, -1)
    return (_shares(box[1], box[3], height, rows) @ lines).reshape(rows, columns, depth)


def _shares(start: float, end: float, length: int, count: int) -> Floats:
    """(count, length): how much each of the grid's cells makes up of each new one."""
    edges = (start + (end - start) * np.arange(count + 1) / count) * length
    covered = np.diff((edges[:, None] - np.arange(length)).clip(0, 1), axis=0)
    return (covered / (edges[1] - edges[0])).astype(np.float32)


@cache
def _projection(depth: int) -> Floats:
    """Random directions keep distances about as they were. This generator's stream is frozen."""
    return np.random.RandomState(0).normal(0, DEPTH**-0.5, (depth, DEPTH)).astype(np.float32)
