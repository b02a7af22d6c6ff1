"""What a user can choose about training."""

from dataclasses import dataclass
from pathlib import Path

PER_VIDEO = 500  # the most frames with the same labels that a video of Galar gives


@dataclass(frozen=True)
class Settings:
    method: str = "mlda"
    color_space: str = ""  # the method's own
    pdf: str = "normal"
    bank_size: int = 126
    seed: int = 0
    steps: int | None = None  # of the network's training; None takes the recipe's
    checkpoints: Path | None = None  # a folder in which the network's training can resume

    def __post_init__(self) -> None:
        # The paper's method does best on unseen groups in Lab.
        space = self.color_space or ("lab" if self.method.lower() == "mlda" else "rgb")
        for name, value in (("method", self.method), ("color_space", space), ("pdf", self.pdf)):
            object.__setattr__(self, name, value.lower())
