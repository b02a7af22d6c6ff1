"""A table of predictions in the place of a model."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from capsight.datasets.frame_scores import FrameScores, read_frame_scores
from capsight.datasets.locating import folded
from capsight.datasets.matching import match
from capsight.datasets.sample import Sample
from capsight.datasets.table import Row, refuse_faults
from capsight.detector import NORMAL, UNREADABLE
from capsight.errors import InputError
from capsight.frames.field_of_view import locate, visible_views
from capsight.frames.images import IMAGE_SUFFIXES
from capsight.frames.source import Source
from capsight.frames.view import Image
from capsight.labels import LONGEST_LABEL, MOST_DISEASES
from capsight.models.card import not_taught
from capsight.models.model import NOT_READ, UNSURE, Inference, Prediction
from capsight.study.findings import DOUBTFUL
from capsight.study.record import GIVEN_SCORES

WHOLE_NUMBER = re.compile(r"(\d{1,9})([.,]0*)?")


class GivenScores:
    def __init__(self, path: Path, source: Source) -> None:
        table = read_frame_scores(path)
        self.diseases = table.diseases
        longest = max(self.diseases, key=len)
        if len(self.diseases) > MOST_DISEASES or len(longest) > LONGEST_LABEL:
            raise InputError(
                f"{path}: it names {len(self.diseases):,} classes, such as {longest}. The limit is "
                f"{MOST_DISEASES}, of {LONGEST_LABEL} characters each."
            )
        self._predictions = _merged(path, table, _frames(path, table.rows, source))
        content = json.dumps([self.diseases, sorted(self._predictions.items())])
        self.fingerprint = hashlib.sha256(content.encode()).hexdigest()
        self.card = {
            "method": GIVEN_SCORES,
            "diseases": list(self.diseases),
            "not_taught": not_taught(self.diseases),
            "not_validated": ["These predictions were made elsewhere, and have no outlines."],
            "terms": [],
            "taught": [],
        }

    def __contains__(self, frame: int) -> bool:
        return frame in self._predictions

    def infer(self, frame: int, image: Image | None) -> Inference:
        """A lesion is listed whatever its frame shows, but only gut is called normal."""
        label, abnormality, scores = self._predictions.get(frame, (UNREADABLE, 0, []))
        views = [] if image is None else locate(image)
        seen = visible_views(image, views) if views and image is not None else {}
        if label == UNREADABLE or (label == NORMAL and abnormality < DOUBTFUL and not seen):
            return UNSURE if views is None else NOT_READ
        visibility = sum(seen.values()) / len(views) if views else 0.0
        named = dict(zip(self.diseases, scores, strict=True))
        return Inference(Prediction(label, abnormality, named, visibility), list(seen))


def _frames(path: Path, rows: Sequence[Row], source: Source) -> dict[int, int]:
    """The frame of each row that is about this recording, by the row's place."""
    cells = rows[0].cells
    is_still = PureWindowsPath(cells.get("path", "")).suffix.lower() in IMAGE_SUFFIXES
    if source.kind in ("folder", "image") and (is_still or "frame" not in cells):
        files = [Sample(source.path / f.name, f.name, "") for f in source.read()]
        return _by_file(path, rows, files)
    if "frame" not in cells:
        raise InputError(
            f"{path} names files, but {source.path.name} is one recording. Add a `frame` column, "
            "counted from 0."
        )
    own = _own_rows(path, rows, source)
    numbers = {at: WHOLE_NUMBER.fullmatch(rows[at].cells["frame"]) for at in own}
    refuse_faults(
        path,
        (
            (rows[at].number, f"`{rows[at].cells['frame']}` is no frame's number. Count from 0.")
            for at, found in numbers.items()
            if not found
        ),
    )
    frames = {at: int(found[1]) for at, found in numbers.items() if found}
    count, breaks_off = source.count_frames()
    if (last := max(frames.values())) >= count and not breaks_off:
        raise InputError(
            f"{path} goes up to frame {last:,}, but the last of {source.path.name} is "
            f"{count - 1:,}. Count frames from 0, and give this recording's table."
        )
    return frames


def _by_file(path: Path, rows: Sequence[Row], files: Sequence[Sample]) -> dict[int, int]:
    names = [folded(row.cells["path"]) for row in rows]
    distinct = {
        name: Row(row.number, {"path": name}) for name, row in zip(names, rows, strict=True)
    }
    order, (pairs, _) = list(distinct), match(path, list(distinct.values()), files)
    frames = {order[at]: frame for frame, at in pairs.items()}
    return {at: frames[name] for at, name in enumerate(names) if name in frames}


def _own_rows(path: Path, rows: Sequence[Row], source: Source) -> list[int]:
    column = "video" if "video" in rows[0].cells or source.kind != "video" else "path"
    names = [PureWindowsPath(folded(row.cells.get(column, ""))) for row in rows]
    own = folded(source.path.resolve().name), folded(source.path.resolve().stem)
    if found := [
        at
        for at, name in enumerate(names)
        if name.name in (*own, "") or (column == "path" and name.suffix in IMAGE_SUFFIXES)
    ]:
        return found
    raise InputError(
        f"{path} is about {rows[0].cells[column]}, not {source.path.name}. If that is the same "
        "recording, correct its name in the table."
    )


def _merged(
    path: Path, table: FrameScores, frames: dict[int, int]
) -> dict[int, tuple[str, float, list[float]]]:
    """A frame may have a row for each thing that was detected in it. The most abnormal leads."""
    merged: dict[int, tuple[str, float, list[float]]] = {}
    for at, frame in frames.items():
        label, abnormality = table.labels[at], float(table.abnormality[at])
        found = label, abnormality, table.scores[at].tolist()
        if label == UNREADABLE:
            found = label, 0.0, []
        if (earlier := merged.setdefault(frame, found)) != found:
            if not {label, earlier[0]}.isdisjoint((NORMAL, UNREADABLE)):
                cause = f"frame {frame:,} is {label} here, and has another prediction above."
                refuse_faults(path, [(table.rows[at].number, f"{cause} Keep one.")])
            leading = max(earlier, found, key=lambda each: each[1])
            merged[frame] = *leading[:2], np.maximum(earlier[2], found[2]).tolist()
    return merged
