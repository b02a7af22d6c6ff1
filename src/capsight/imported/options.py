"""What a user says about a model that is being imported."""

from dataclasses import dataclass

from capsight.frames.resampling import Filter


@dataclass(frozen=True)
class ImportOptions:
    """What is None is read from the file, or else assumed."""

    classes: list[str] | None = None
    normal: list[str] | None = None
    output: str | None = None
    activation: str | None = None
    size: list[int] | None = None  # a side, or the width and the height
    normalize: str | None = None
    mean: list[float] | None = None
    std: list[float] | None = None
    bgr: bool = False
    letterbox: bool | None = None
    resize: Filter | None = None
    picture_only: bool = False
