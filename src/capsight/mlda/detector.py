"""The paper's method as a detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import PIL.Image

from capsight.detector import Arrays, Predictions
from capsight.frames.view import Image, Mask, View
from capsight.mlda.bank import Bank
from capsight.mlda.kernel import Kernel
from capsight.mlda.machines import Machines

OUTLINE_GRID = 48  # votes are averaged over this many cells a side, so specks make no outline


@dataclass(frozen=True, eq=False)
class MldaDetector:
    diseases: tuple[str, ...]
    kernel: Kernel
    machines: Machines

    def __post_init__(self) -> None:
        expected = len(self.diseases), self.kernel.size
        if (self.machines.diseases, len(self.machines.mean)) != expected:
            raise ValueError("the machines do not match the bank")

    def predict(self, images: Sequence[Image], views: Sequence[View]) -> Predictions:
        _, fits = self.kernel.measure_all(images, views)
        return self.machines.predict(fits.reshape(len(fits), -1))

    def outline(self, image: Image, view: View, disease: str) -> Mask:
        votes = PIL.Image.fromarray(self.kernel.votes(image, view, disease))
        coarse = votes.resize((OUTLINE_GRID, OUTLINE_GRID), PIL.Image.Resampling.BILINEAR)
        smooth = np.asarray(coarse.resize(votes.size, PIL.Image.Resampling.BILINEAR))
        inside = view.mask()
        return inside & (smooth >= smooth[inside].max() / 2)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        values, arrays = self.kernel.bank.state()
        values |= {"diseases": list(self.diseases), "pdf": self.kernel.pdf}
        return values, arrays | self.machines.state()

    @classmethod
    def from_state(cls, values: Mapping[str, Any], arrays: Arrays) -> Self:
        kernel = Kernel(Bank.from_state(values, arrays), values["pdf"])
        return cls(tuple(values["diseases"]), kernel, Machines.from_state(arrays))
