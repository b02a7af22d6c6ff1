"""Each frame's verdict, as a scan saves it: one line of JSON a frame."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from capsight.errors import InputError


class Row(NamedTuple):
    source: str
    time_s: float | None  # the recording's own capsule time
    label: str
    visibility: float
    abnormality: float | None
    scores: list[float]  # empty if the frame is unreadable
    color: tuple[int, int, int]
    damage: str | None  # why the frame could not be decoded


def to_line(row: Row) -> bytes:
    return json.dumps(row, separators=(",", ":")).encode() + b"\n"


def read_rows(path: Path, count: int) -> Iterator[Row]:
    """The first `count` rows. A scan that died may have left more, the last of them torn."""
    if not count:
        return
    try:
        with path.open("rb") as file:
            while count and (lines := list(islice(file, min(count, 4096)))):
                yield from map(Row._make, json.loads(b"[" + b",".join(lines) + b"]"))
                count -= len(lines)
        if not count:
            return
    except (ValueError, TypeError, FileNotFoundError):
        pass
    raise InputError(f"{path} is damaged or missing. Scan the study again with --rescan.")
