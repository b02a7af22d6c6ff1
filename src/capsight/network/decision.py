"""One calibrated decision from the network's logits and the M-LDA color features."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from capsight.detector import Arrays

Floats = NDArray[np.float64]

BLEEDING = "bleeding"  # the one label whose color is its meaning


@dataclass(frozen=True, eq=False)
class Decision:
    """A disease's evidence is `slope * network logit + color @ features + bias`."""

    slope: Floats  # (diseases,)
    color: Floats  # (diseases, features)
    bias: Floats  # (diseases,)

    def __post_init__(self) -> None:
        if not self.slope.shape == self.bias.shape == self.color.shape[:-1]:
            raise ValueError("the decision's arrays do not match")

    def evidence(self, logits: NDArray[np.float32], features: Floats) -> Floats:
        # Not a matrix product, whose rounding depends on the library's threads and blocks.
        return self.slope * logits + (self.color * features).sum(axis=1) + self.bias

    def state(self) -> Arrays:
        return {f"decision.{name}": array for name, array in vars(self).items()}

    @classmethod
    def from_state(cls, arrays: Arrays) -> Self:
        return cls(*(arrays[f"decision.{field.name}"].astype(float) for field in fields(cls)))


def chances(evidence: Floats, diseases: tuple[str, ...]) -> Floats:
    """Each disease's chance of being a frame's label, (n, diseases). The rest is normal's.

    Bleeding is judged first, since a bleeding ulcer is above all a bleed. The other diseases
    and normal share what is left.
    """
    first = np.array(diseases) == BLEEDING
    odds = np.exp(np.clip(evidence, -50, 50))
    urgent, rest = (1 + odds[:, part].sum(axis=1, keepdims=True) for part in (first, ~first))
    return odds / urgent / np.where(first, 1, rest)
