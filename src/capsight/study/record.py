"""What a study is a scan of, and how far the scan has come."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from capsight.errors import InputError
from capsight.files import patiently, write_json
from capsight.frames.source import Crop, Gap

VERSION = 2
RECORD_FILE = "study.json"
GIVEN_SCORES = "scores"  # the method on the card of a study that was made from a table


@dataclass(frozen=True)
class Record:
    input: str  # where the recording was last seen
    kind: str
    input_fingerprint: str
    model_fingerprint: str
    diseases: list[str]
    card: dict[str, Any]
    masks: bool
    capture_fps: float | None
    scan: int = 0  # the number of its folder in scan/; 0 for format 1, whose files lie in scan/
    depth: int = 0  # of the model's features
    columns: list[str] = field(default_factory=list)
    crop: Crop | None = None
    changed: bool = False  # whether the recording changed under the scan, which must begin again
    estimated_frames: int | None = None  # by the recording's header, for progress
    frames: int = 0  # whose rows are safely on disk
    unscored: int = 0  # of those, how many the table left out
    finished: bool = False
    gaps: tuple[Gap, ...] = ()

    @property
    def has_model(self) -> bool:
        return self.card["method"] != GIVEN_SCORES

    def write(self, folder: Path) -> None:
        write_json(folder / RECORD_FILE, {"capsight_study": VERSION} | asdict(self))

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / RECORD_FILE
        if not path.is_file():
            raise InputError(f"{folder} is not a study. Make one with `capsight scan`.")
        try:
            values = json.loads(patiently(path.read_bytes))
            if (version := values.pop("capsight_study")) <= VERSION:
                values["gaps"] = tuple(Gap(**gap) for gap in values["gaps"])
                return cls(**values | {"crop": tuple(values.get("crop") or ()) or None})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path} is damaged. Restore it, or scan into a new folder."
            ) from error
        raise InputError(f"{folder} is a study of format {version}. Upgrade capsight.")
