"""A study's rows as columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from capsight.study.rows import Row


@dataclass(frozen=True)
class Table:
    """NaN stands for an empty cell."""

    source: list[str]
    time_s: NDArray[np.float64]
    label: list[str]
    visibility: NDArray[np.float64]
    abnormality: NDArray[np.float64]
    scores: NDArray[np.float64]  # (frames, diseases)
    color: NDArray[np.uint8]  # (frames, 3)

    @classmethod
    def of(cls, rows: Iterable[Row], diseases: int) -> Self:
        columns = list(zip(*rows, strict=True)) or [()] * len(Row._fields)
        source, time_s, label, visibility, abnormality, scores, color, _ = columns
        empty = [np.nan] * diseases
        return cls(
            list(source),
            np.array(time_s, float),
            list(label),
            np.array(visibility, float),
            np.array(abnormality, float),
            np.array([row or empty for row in scores], float).reshape(-1, diseases),
            np.array(color, np.uint8).reshape(-1, 3),
        )
