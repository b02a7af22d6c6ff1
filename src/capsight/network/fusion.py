"""One calibrated prediction from the network's logits and the M-LDA color features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled_brief
from capsight.detector import Arrays

Floats = NDArray[np.float64]

PREFIX = "decision."  # of its arrays in a model file


@dataclass(frozen=True, eq=False)
class Fusion:
    """A disease's logit is `slope * network logit + color @ features + bias`."""

    blood: NDArray[np.bool_]  # (diseases,): which are blood
    slope: Floats  # (diseases,)
    color: Floats  # (diseases, features)
    bias: Floats  # (diseases,)

    def __post_init__(self) -> None:
        if not self.blood.shape == self.slope.shape == self.bias.shape == self.color.shape[:-1]:
            raise ValueError("the fusion's arrays do not match")

    def logits(self, network: NDArray[np.float32], features: Floats) -> Floats:
        # Not a matrix product, whose rounding depends on the library's threads and blocks.
        return self.slope * network + (self.color * features).sum(axis=1) + self.bias

    def state(self) -> Arrays:
        return {PREFIX + name: array for name, array in vars(self).items()}

    @classmethod
    def from_state(cls, arrays: Arrays, diseases: tuple[str, ...]) -> Self:
        # Format 1 does not state it: there, only `bleeding` was trained as blood.
        blood = arrays.get(f"{PREFIX}blood", np.array(diseases) == "bleeding").astype(bool)
        return cls(blood, *(arrays[PREFIX + n].astype(float) for n in ("slope", "color", "bias")))


@compiled_brief
def probabilities(logits: Floats, blood: NDArray[np.bool_]) -> Floats:
    """Each disease's probability of being a frame's label, (n, diseases). The rest is normal's.

    Blood comes first. The other diseases and normal share what is left.
    """
    shares = np.empty(logits.shape)
    for frame in range(len(logits)):
        odds, urgent, rest = shares[frame], 0.0, 0.0
        for i in range(len(blood)):
            odds[i] = np.exp(np.minimum(np.maximum(logits[frame, i], -50), 50))
            urgent, rest = urgent + odds[i] * blood[i], rest + odds[i] * (not blood[i])
        for i in range(len(blood)):
            odds[i] = odds[i] / (1 + urgent) / (1 if blood[i] else 1 + rest)
    return shares
