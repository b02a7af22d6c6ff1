"""What a user can choose about training."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    method: str = "mlda"
    color_space: str = "rgb"
    pdf: str = "normal"
    bank_size: int = 126
    seed: int = 0
    steps: int | None = None  # of the network's training; None takes the recipe's
    checkpoints: Path | None = None  # a folder in which the network's training can resume
