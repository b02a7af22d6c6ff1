"""Finding copies among n frames in n log n time."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from capsight.datasets.folds import group_codes

# The cosine between spectra. A frame saved again, resized or brightened stays above 0.98, and
# frames from different hospitals stay below 0.87.
NEAR = 0.95
ORDERS = 24
WINDOW = 4
BITS = 30

Spectra = NDArray[np.float32]  # (n, waves, waves)
Pairs = NDArray[np.intp]  # (2, pairs)


def equal_pairs(keys: Sequence[Hashable]) -> Pairs:
    """Each item with the first that has its key. None equals nothing."""
    codes = group_codes(keys)
    first = np.unique(codes, return_index=True)[1]
    return np.array([first[codes], np.arange(len(keys))])


def near_pairs(spectra: Spectra) -> Pairs:
    """Enough pairs of near copies to join their sets. A copy may be mirrored or quarter-turned."""
    return np.hstack([*_neighbors(spectra), *_neighbors(_upright(spectra))])


def joined(n: int, *pairs: Pairs) -> NDArray[np.intp]:
    """A number for each item, shared by those that pairs connect."""
    a, b = np.hstack(pairs)
    return connected_components(coo_array((np.ones(len(a)), (a, b)), (n, n)), directed=False)[1]


def sets_of(codes: NDArray[np.intp]) -> list[list[int]]:
    """The items that share their number with another, largest set first."""
    sets: dict[int, list[int]] = {}
    for item in np.flatnonzero(np.bincount(codes)[codes] > 1).tolist():
        sets.setdefault(codes[item], []).append(item)
    return sorted(sets.values(), key=len, reverse=True)


def _neighbors(spectra: Spectra) -> Iterator[Pairs]:
    """Sort by the sides of random planes, and compare each frame with the next few.

    Like frames fall on the same sides, so they meet in some order. Unlike buckets, a window does
    not grow when thousands of frames are alike.
    """
    vectors = spectra.reshape(len(spectra), spectra.shape[1] ** 2)
    rng = np.random.default_rng(0)
    for _ in range(ORDERS):
        planes = rng.standard_normal((vectors.shape[1], BITS), dtype=np.float32)
        order = np.argsort((vectors @ planes > 0) @ (1 << np.arange(BITS)))
        ordered = vectors[order]
        for gap in range(1, WINDOW + 1):
            near = np.flatnonzero(np.einsum("ij,ij->i", ordered[:-gap], ordered[gap:]) >= NEAR)
            yield np.array([order[near], order[near + gap]])


def _upright(spectra: Spectra) -> Spectra:
    """Each picture in the one of its eight orientations that its own content picks."""
    spectra = spectra.copy()
    for along in (spectra, spectra.swapaxes(1, 2)):
        odd = along[:, 1::2]  # mirroring negates the odd cosines
        even = odd[:, :, ::2]  # and mirroring the other way leaves these as they are
        odd[(even * np.abs(even)).sum(axis=(1, 2)) < 0] *= -1
    energy = spectra**2
    turned = np.triu(energy).sum(axis=(1, 2)) < np.tril(energy).sum(axis=(1, 2))
    spectra[turned] = spectra[turned].swapaxes(1, 2)
    return spectra
