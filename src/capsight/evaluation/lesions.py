"""Detection by lesion: the lesions met against the false findings, down a ranking (FROC)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Range = tuple[int, int]  # a first and a last frame, inclusive


@dataclass(frozen=True, eq=False)
class Froc:
    """One study's list, as a reader goes down it."""

    met: NDArray[np.intp]  # by lesion: the place of its first finding, or else the list's length
    false: NDArray[np.intp]  # so far, after each finding

    @property
    def lesions(self) -> int:
        return len(self.met)

    @property
    def found(self) -> NDArray[np.intp]:
        """So far, after each finding."""
        return np.searchsorted(np.sort(self.met), np.arange(len(self.false)), "right")

    def found_within(self, false: float) -> int:
        return int(found_within(self.found, self.false, false))


def found_within(found: NDArray[Any], false: NDArray[Any], allowed: ArrayLike) -> NDArray[Any]:
    """The lesions met before the false findings exceed a number. Rows go down the ranking."""
    return found.max(axis=0, where=false <= allowed, initial=0)


def froc(
    findings: Sequence[tuple[int, int, int]],
    lesions: Sequence[Sequence[Range]],
    unknown: Sequence[Range] = (),
) -> Froc:
    """`findings` are first, last and key frames, in rank order. A lesion is one or more ranges.

    A lesion is found by the first finding whose key frame lies in it. A finding is false if it
    overlaps no lesion and no unknown frame, so some are neither.
    """
    first, last, key = np.array(findings, np.int64).reshape(-1, 3).T
    ranks = np.argsort(key)
    keys, never = key[ranks], len(key)

    def first_within(start: int, end: int) -> int:
        within = ranks[np.searchsorted(keys, start) : np.searchsorted(keys, end, "right")]
        return int(within.min(initial=never))

    met = [min(first_within(*part) for part in lesion) for lesion in lesions]
    ranges = [*unknown, *(part for lesion in lesions for part in lesion)]
    starts, ends = np.sort(np.array(ranges, np.int64).reshape(-1, 2), axis=0).T
    # Each range that has begun by a finding's end overlaps it, unless it ended before its start.
    false = np.searchsorted(starts, last, "right") == np.searchsorted(ends, first)
    return Froc(np.array(met, np.intp), np.cumsum(false))


def covered(ranges: ArrayLike, frames: int) -> NDArray[np.bool_]:
    """Which of so many frames lie in any of the ranges."""
    first, last = np.array(ranges, np.int64).reshape(-1, 2).T
    begun, ended = (np.bincount(ends, minlength=frames)[:frames] for ends in (first, last + 1))
    return np.cumsum(begun - ended) > 0
