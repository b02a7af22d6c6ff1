"""Euclidean distances between two sets of vectors, by one matrix product."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def squared_distances(
    rows: NDArray[Any], others: NDArray[Any], norms: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Pass the squared lengths of `others` as `norms` to save computing them."""
    distances = rows @ others.T
    distances *= -2
    distances += np.einsum("ij,ij->i", others, others) if norms is None else norms
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    return np.maximum(distances, 0, out=distances)
