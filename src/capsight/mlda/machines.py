"""The trained hierarchy of SVMs, and its decision rule. Using it needs no scikit-learn."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from capsight.detector import Arrays, Predictions
from capsight.distances import squared_distances
from capsight.mlda.color_spaces import Floats

# A machine's positive and negative classes. Diseases count from 0, and normal is -1.
Problem = tuple[list[int], list[int]]


def problems(diseases: int) -> list[Problem]:
    """Diseased against normal; each disease against the others; then each pair."""
    every = list(range(diseases))
    singles = [([d], every[:d] + every[d + 1 :]) for d in every if diseases > 1]
    return [(every, [-1]), *singles, *(([a], [b]) for a, b in combinations(every, 2))]


@dataclass(eq=False)
class Machines:
    """RBF machines over one shared set of support vectors, in the order of `problems`."""

    mean: Floats  # (features,)
    scale: Floats  # (features,)
    vectors: Floats  # (vectors, features), standardized
    weights: Floats  # (machines, vectors): zero for another machine's vectors
    bias: Floats  # (machines,)
    sigma: Floats  # (machines,): the kernel is exp(-distance² / 2σ²)
    slope: Floats  # (machines,): turns a margin into log-odds

    def __post_init__(self) -> None:
        machines, (vectors, features) = len(self.bias), self.vectors.shape
        self.diseases = next(n for n in range(1, machines + 1) if len(problems(n)) >= machines)
        if (
            self.weights.shape != (len(problems(self.diseases)), vectors)
            or not self.mean.shape == self.scale.shape == (features,)
            or not self.bias.shape == self.sigma.shape == self.slope.shape
        ):
            raise ValueError("the machines' arrays do not match")
        self._norms = np.einsum("ij,ij->i", self.vectors, self.vectors)

    def margins(self, features: Floats) -> Floats:
        """(n, machines): positive on the side of each machine's positive classes."""
        distances = squared_distances(
            (features - self.mean) / self.scale, self.vectors, self._norms
        )
        margins = np.empty((len(features), len(self.bias)))
        for sigma in set(self.sigma.tolist()):
            alike = self.sigma == sigma
            margins[:, alike] = np.exp(distances * (-0.5 / sigma**2)) @ self.weights[alike].T
        return margins + self.bias

    def predict(self, features: Floats) -> Predictions:
        margins = self.margins(features)
        probabilities = 1 / (1 + np.exp(-np.clip(margins * self.slope, -30, 30)))
        shares = probabilities[:, 1 : 1 + self.diseases] if self.diseases > 1 else probabilities
        scores = probabilities[:, :1] * shares / shares.sum(axis=1, keepdims=True)
        labels = np.where(margins[:, 0] > 0, self._which_disease(margins, scores), -1)
        return Predictions(labels, probabilities[:, 0], scores)

    def _which_disease(self, margins: Floats, scores: Floats) -> NDArray[np.intp]:
        """The diseases that claim a frame (all, if none does) meet in pairs; scores break ties."""
        if self.diseases == 1:
            return np.zeros(len(margins), np.intp)
        claims = margins[:, 1 : 1 + self.diseases] > 0
        claims |= ~claims.any(axis=1, keepdims=True)
        wins = scores / 2 + claims
        pairs = combinations(range(self.diseases), 2)
        for (a, b), margin in zip(pairs, margins.T[1 + self.diseases :], strict=True):
            meet = claims[:, a] & claims[:, b]
            wins[:, a] += meet & (margin > 0)
            wins[:, b] += meet & (margin <= 0)
        return wins.argmax(axis=1)

    def state(self) -> Arrays:
        arrays = {f"svm.{field.name}": getattr(self, field.name) for field in fields(self)}
        return arrays | {"svm.vectors": self.vectors.astype(np.float32)}  # exact: see the fit

    @classmethod
    def from_state(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return cls(*(arrays[f"svm.{field.name}"].astype(float) for field in fields(cls)))
