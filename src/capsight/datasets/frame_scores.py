"""Anybody's table of predictions, as a label and probabilities for each row."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from capsight.datasets.label_table import COLUMNS
from capsight.datasets.layouts import OWN_NAMES, is_class
from capsight.datasets.predictions import ALIASES, SCORE_PREFIX, Floats, cell_faults, number
from capsight.datasets.table import Fault, NoHeader, Row, read_rows, refuse_faults
from capsight.detector import NORMAL, THRESHOLD, UNREADABLE
from capsight.errors import InputError
from capsight.labels import is_disease, letters, plain

OWN_ALIASES = {
    "frame": ("frame_number", "frame_index", "frame_idx", "frame_id", "frame_no"),
    "video": ("video_id", "video_name", "recording"),
    "called": (*ALIASES["called"], "class", "class_name"),
    "confidence": ("conf", "score", "probability", "prob"),
}
NOT_CLASSES = re.compile(
    "|".join([*COLUMNS, *ALIASES.keys() & {"called", "abnormality"}, *OWN_ALIASES])
    + r"|truth|visibility|index|id|unnamed.*|time.*|seconds|[xywh]\d?|[xy].?(min|max|center)"
    + "|width|height|patient.*"
)
UNNAMED = "lesion"  # the disease of a table that names none


@dataclass(frozen=True)
class FrameScores:
    rows: list[Row]
    diseases: tuple[str, ...]
    labels: list[str]
    abnormality: Floats  # NaN where the label is unreadable
    scores: Floats  # (rows, diseases)


def read_frame_scores(path: Path) -> FrameScores:
    rows = _rows(path)
    header = list(rows[0].cells)
    columns = _class_columns(rows)
    extra = [name for name in ("abnormality", "confidence") if name in header]
    if not (columns or extra or "called" in header):
        raise InputError(
            f"{path}: found no predictions. Add a column named `label`, or one named "
            "`score_CLASS` for each class."
        )
    refuse_faults(path, cell_faults(rows, [*columns, *extra]))
    given = {c: np.array([number(row.cells[c]) for row in rows]) for c in (*columns, *extra)}
    refuse_faults(path, _range_faults(rows, given))
    by_class: dict[str, Floats] = {}
    for column in columns:
        name = _class_named(SCORE_PREFIX.sub("", column))
        if name != NORMAL and name in by_class:
            raise InputError(f"{path}: two columns score {name}. Keep one.")
        by_class[name] = np.minimum(by_class.get(name, 0) + given[column], 1)
    normal = by_class.pop(NORMAL, None)
    stated = [_class_named(row.cells["called"]) for row in rows] if "called" in header else None
    diseases = tuple(sorted({*by_class, *(stated or ())} - {NORMAL, UNREADABLE})) or (UNNAMED,)

    scores = np.column_stack([by_class.get(name, np.zeros(len(rows))) for name in diseases])
    abnormality = given.get("abnormality")
    if abnormality is None and (by_class or normal is not None):
        abnormality = np.maximum(scores.max(axis=1), 0 if normal is None else 1 - normal)
    if abnormality is None:
        abnormality = _by_confidence(stated, given.get("confidence", np.ones(len(rows))))
    if stated is None:
        if not by_class:
            scores[:, 0] = abnormality
        sick = abnormality >= THRESHOLD if normal is None else scores.max(axis=1) >= normal
        stated = np.where(sick, np.array(diseases)[scores.argmax(axis=1)], NORMAL).tolist()
    labels = np.array(stated)
    for index, name in enumerate(diseases):
        if name not in by_class:
            own = (labels == name) | (len(diseases) == 1)
            scores[own, index] = abnormality[own]
    abnormality = np.where(labels == UNREADABLE, np.nan, abnormality)
    return FrameScores(rows, diseases, list(stated), abnormality, scores)


def _rows(path: Path) -> list[Row]:
    if not path.is_file():
        raise InputError(f"{path} is not there. Name a table of predictions (CSV or Excel).")
    for key in ("frame", "path"):
        try:
            return read_rows(path, [key], {**ALIASES, **OWN_ALIASES})
        except NoHeader:
            continue
    raise InputError(f"{path}: found no column named `frame` or `path`. Name it in a header row.")


def _class_columns(rows: Sequence[Row]) -> list[str]:
    """Those marked as scores, or named after a known class. Failing marks, all that could be."""
    header = [name for name in rows[0].cells if not NOT_CLASSES.fullmatch(name)]
    marked = any(map(SCORE_PREFIX.match, header))

    def holds_shares(name: str) -> bool:
        values = [number(row.cells[name]) for row in rows]
        return 2 * sum(0 <= value <= 1 for value in values) > len(values)

    return [
        name
        for name in header
        if SCORE_PREFIX.match(name)
        or is_class(letters(name))
        or (not marked and holds_shares(name))
    ]


def _class_named(text: str) -> str:
    """Landmarks and a dirty view are not diseases."""
    published = any(names.get(letters(text)) == NORMAL for names in OWN_NAMES.values())
    return NORMAL if published or not is_disease(text) else plain(text)


def _by_confidence(labels: Sequence[str] | None, values: Floats) -> Floats:
    """A lone score is either the confidence in each label, or else low for normal frames."""
    clear = np.array(labels or [""] * len(values)) == NORMAL
    confident = clear.any() and np.median(values[clear]) >= THRESHOLD
    return np.where(clear & confident, 1 - values, values)


def _range_faults(rows: Sequence[Row], given: dict[str, Floats]) -> Iterator[Fault]:
    """The first of each column is enough."""
    for column, values in given.items():
        for at in np.flatnonzero((values < 0) | (values > 1))[:1]:
            cause = f"{column} is {rows[at].cells[column]}"
            yield rows[at].number, f"{cause}. Give probabilities, from 0 to 1 or with a % sign."
    for row in rows:
        if math.isfinite(number(label := row.cells.get("called", ""))):
            yield row.number, f"the label {label} is a number. Give the class's name."
            break
