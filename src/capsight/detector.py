"""What scanning knows of a detection method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from capsight.frames.view import Image, Mask, View

NORMAL = "normal"
UNREADABLE = "unreadable"

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Verdicts:
    """A detector's judgement of n views."""

    labels: NDArray[np.intp]  # (n,): an index into the diseases, or -1 for normal
    abnormality: NDArray[np.float64]  # (n,): the calibrated chance of any disease
    scores: NDArray[np.float64]  # (n, diseases): the calibrated chance of each
    # (n, rows, columns, depth): what the detector saw on a grid over each view's box, if it
    # has more to say than color. Scanning keeps a summary of it for finding similar lesions.
    features: NDArray[np.float32] | None = None


class Detector(Protocol):
    """A trained method. Several threads may call it at once, and it starts none of its own."""

    @property
    def diseases(self) -> tuple[str, ...]: ...

    def judge(self, images: Sequence[Image], views: Sequence[View]) -> Verdicts:
        """Judge each view by itself: its batch-mates never change its verdict."""

    def outline(self, image: Image, view: View, disease: str) -> Mask:
        """Where the view looks most like the disease, at the frame's size. Never empty."""

    def color_votes(self, image: Image, view: View, disease: str) -> NDArray[np.float32]:
        """For each pixel, the share of the disease's LDA models whose region holds it."""

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """Everything to save: JSON values, and arrays."""

    @classmethod
    def from_state(cls, values: Mapping[str, Any], arrays: Arrays) -> Self: ...
