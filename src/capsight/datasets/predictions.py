"""Tables of predictions: capsight's own, a study's frames.csv, and Capsule Vision 2024's."""

import math
import re
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from capsight.datasets.label_table import COLUMNS, NOTHING, SPREADSHEET_ERROR
from capsight.datasets.layouts import CHALLENGE_LABELS, OWN_NAMES, PUBLISHED_COLUMNS, is_class
from capsight.datasets.sample import Sample
from capsight.datasets.table import Fault, Row, read_rows, refuse_faults
from capsight.detector import NORMAL, UNREADABLE
from capsight.errors import InputError
from capsight.labels import CAPSULE_VISION_CLASSES, class_meant, letters, plain, spelled_as

Floats = NDArray[np.float64]

ALIASES = {
    "path": (*COLUMNS["path"], "source"),
    "called": ("predicted_class", "predicted_label", "prediction", "predicted", "label"),
    "abnormality": (),
    **PUBLISHED_COLUMNS,
}
SCORE = "score_"
SCORE_PREFIX = re.compile(r"^(score|prob|probability)[ _-]")


@dataclass(frozen=True)
class PredictionTable:
    rows: list[Row]
    labels: list[str]
    scores: dict[str, Floats]  # by class; NaN where the frame is unreadable
    notes: list[str]


def normal_score(abnormality: Floats) -> Floats:
    """What ranks frames as normal. One minus the abnormality would round tiny ones together."""
    return -abnormality


def read_predictions(path: Path, truth: Sequence[Sample]) -> PredictionTable:
    """A table's predictions, with its classes named as in the truth.

    A class's scores are in the column `score_CLASS` or `CLASS`. With no column of labels, or in a
    submission to Capsule Vision 2024, the highest score decides.
    """
    if not path.is_file():
        raise InputError(f"{path} is not there. Name a table of predictions (CSV or Excel).")
    rows = read_rows(path, ["path"], ALIASES)
    header, classes = list(rows[0].cells), sorted({sample.label for sample in truth})
    known = [*classes, NORMAL]
    own = ChainMap(*(OWN_NAMES[s] for s in {sample.source for sample in truth} if s in OWN_NAMES))

    class_of = cache(partial(class_meant, known=known, own_names=own))
    submission = set(CHALLENGE_LABELS) <= set(header)
    # Ties go to the challenge's first class, whatever the order of the columns.
    columns = _score_columns(path, [*CHALLENGE_LABELS] if submission else header, known, own)
    refuse_faults(path, cell_faults(rows, columns.values()))
    given = {n: np.array([number(row.cells[c]) for row in rows]) for n, c in columns.items()}
    abnormality = given.pop("abnormality", None)
    scores = _pooled(given, class_of)
    labels, notes = [class_of(row.cells.get("called", "")) for row in rows], list[str]()
    if submission or "called" not in header:
        if abnormality is not None:
            given.setdefault(NORMAL, 1 - abnormality)
        if not submission and (lacking := sorted(set(classes) - set(map(class_of, given)))):
            raise InputError(
                f"{path}: found no column named `label` or `predicted_class`, and no scores for "
                f"{', '.join(lacking)}. Give each frame's label, or a score for every class."
            )
        highest = np.array([*map(class_of, given)])[np.argmax([*given.values()], axis=0)]
        stated, labels = labels, np.where(np.array(labels) == UNREADABLE, labels, highest).tolist()
        if "called" in header:
            notes += _submission_notes(rows, sum(map(str.__ne__, stated, labels)))
    if abnormality is not None:
        scores.setdefault(NORMAL, normal_score(abnormality))
    for values in scores.values():
        values[np.array(labels) == UNREADABLE] = np.nan
    return PredictionTable(rows, labels, scores, notes)


def _score_columns(
    path: Path, header: list[str], known: Sequence[str], own: Collection[str]
) -> dict[str, str]:
    """A published class has a say even where the truth holds no frame of it."""
    columns: dict[str, str] = {}
    for column in header:
        name = spelled_as(SCORE_PREFIX.sub("", column), known)
        is_named = (
            name in (*known, "abnormality") or letters(name) in own or is_class(letters(name))
        )
        if (SCORE_PREFIX.match(column) or is_named) and columns.setdefault(name, column) != column:
            raise InputError(f"{path}: `{columns[name]}` and `{column}` score one class. Keep one.")
    return columns


def _pooled(given: Mapping[str, Floats], class_of: Callable[[str], str]) -> dict[str, Floats]:
    """Kinds of one class add their probabilities. Of logits, the highest counts."""
    pool = np.sum if all(np.nanmin(values, initial=0) == 0 for values in given.values()) else np.max
    return {
        name: pool([values for kind, values in given.items() if class_of(kind) == name], axis=0)
        for name in map(class_of, given)
    }


def _submission_notes(rows: Sequence[Row], overruled: int) -> Iterator[str]:
    if overruled:
        yield (
            f"In {overruled:,} rows `predicted_class` is not the class with the highest "
            "probability. As for Capsule Vision 2024's organizers, the probability decides."
        )
    if odd := [row for row in rows if row.cells["called"] not in CAPSULE_VISION_CLASSES]:
        yield (
            f"`{odd[0].cells['called']}` in row {odd[0].number} is not a class of Capsule Vision "
            "2024, as its organizers spell them. They would not score this table."
        )


def number(text: str) -> float:
    """A score, with a decimal point or comma, or as a percentage. NaN if it is none of these."""
    try:
        value = float(plain(text).removesuffix("%").replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan
    return value / 100 if text.endswith("%") else value


def cell_faults(rows: Sequence[Row], columns: Collection[str]) -> Iterator[Fault]:
    for row in rows:
        label = row.cells.get("called")
        if row.fault:
            yield row.number, row.fault
        elif not (row.cells.get("path") or row.cells.get("frame")):
            yield row.number, "it names no frame. Name one, or delete the row."
        elif label is not None and (plain(label) in NOTHING or SPREADSHEET_ERROR.fullmatch(label)):
            yield row.number, f"the label is missing. Give a class, or `{UNREADABLE}`."
        elif plain(label or "") != UNREADABLE:
            for column in columns:
                if not math.isfinite(number(text := row.cells[column])):
                    what = f"`{text}`" if text else "empty"
                    yield row.number, f"{column} is {what}, and must be a number. Correct it."
