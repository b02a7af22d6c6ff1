"""Running a stored network."""

import numpy as np
from numpy.typing import NDArray

from capsight.frames.view import Image
from capsight.runtime.session import Session

Floats = NDArray[np.float32]

OUTPUTS = ["logits", "maps", "features"]
SIDES = range(32, 1025)


class Graph:
    """Any number of threads may run it at once, each on its own core."""

    def __init__(self, content: bytes) -> None:
        self.content, self._session = content, Session(content)
        self.size = self._session.shape[-1]
        if self.size not in SIDES:
            raise ValueError(f"the network takes {self.size} pixels a side")
        logits, maps, _ = self.run(np.zeros((self.size, self.size, 3), np.uint8))
        if logits.shape != maps.shape[:1] or maps.ndim != 3 or not np.isfinite(logits).all():
            raise ValueError("the network does not give a score and a map for each disease")
        self.diseases = len(logits)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Graph, (self.content,)

    def run(self, picture: Image | Floats) -> tuple[Floats, Floats, Floats]:
        """Logits (diseases,), logit maps (diseases, h, w) and features (depth, h / 2, w / 2)."""
        planes = picture.transpose(2, 0, 1)[None].astype(np.float32, order="C", copy=False)
        logits, maps, features = self._session.run(planes, OUTPUTS)
        return logits[0], maps[0], features[0]
