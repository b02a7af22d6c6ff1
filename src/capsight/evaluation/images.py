"""Predictions for labelled images, paired by their paths."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from capsight.datasets.matching import match
from capsight.datasets.predictions import SCORE, PredictionTable, read_predictions
from capsight.datasets.sample import Sample, findings_of
from capsight.datasets.table import Row
from capsight.detector import NORMAL, UNREADABLE
from capsight.evaluation.metrics import NO_GROUPS
from capsight.evaluation.results import Columns
from capsight.evaluation.roc import Floats
from capsight.evaluation.tally import CodedFrames, Metrics, Tally
from capsight.study.folder import FRAMES_FILE, Study


@dataclass(frozen=True)
class ScoredImages:
    given: PredictionTable
    truth: Sequence[Sample]
    pairs: dict[int, int]  # a frame's place in the truth: its row in the predictions
    by_file_name: bool

    @cached_property
    def samples(self) -> list[Sample]:
        return [self.truth[i] for i in self.pairs]

    @cached_property
    def labels(self) -> list[str]:
        return [self.given.labels[row] for row in self.pairs.values()]

    @cached_property
    def scores(self) -> dict[str, Floats]:
        return {name: each[list(self.pairs.values())] for name, each in self.given.scores.items()}

    @cached_property
    def frame_tally(self) -> Tally:
        truth, groups = [s.labels for s in self.samples], [s.group for s in self.samples]
        return Tally([CodedFrames.of(truth, self.labels, self.scores, groups)])

    @cached_property
    def missing(self) -> list[Sample]:
        return [sample for i, sample in enumerate(self.truth) if i not in self.pairs]

    @cached_property
    def extra(self) -> int:
        return len({tuple(row.cells.values()) for row in self.given.rows}) - len(self.pairs)

    @property
    def complete(self) -> bool:
        """`evaluate` leaves whole classes, groups or folds untested, and that is no omission."""
        labels, groups, folds = (
            {getattr(s, column) for s in self.samples} for column in ("label", "group", "fold")
        )
        cross_validated = {"truth", "fold"} <= set(self.given.rows[0].cells)
        return all(
            cross_validated
            and (s.label not in labels or s.group not in groups or s.fold not in folds)
            for s in self.missing
        )

    def frame_columns(self) -> Columns:
        return {
            "path": [sample.name for sample in self.samples],
            "truth": ["; ".join(sample.labels) for sample in self.samples],
            "group": [sample.group for sample in self.samples],
            "label": self.labels,
            **{SCORE + name: each for name, each in self.scores.items() if name != NORMAL},
        }

    def details(self) -> Metrics:
        return {"without_prediction": len(self.missing), "without_truth": self.extra}

    def left_out(self) -> list[str]:
        notes = []
        if self.missing:
            notes.append(
                f"No prediction for {len(self.missing):,} of the {len(self.truth):,} labelled "
                f"frames, such as {self.missing[0].name}. The figures leave them out."
            )
        if self.extra:
            notes.append(
                f"No truth for {self.extra:,} of the {len(self.given.rows):,} predictions."
            )
        return notes

    def notes(self) -> list[str]:
        notes = [*self.given.notes]
        classes = {label for sample in self.truth for label in sample.labels}
        if self.by_file_name:
            notes.append(
                "The two tables' folders differ, so frames were paired by file name alone."
            )
        if foreign := sorted(set(self.labels) - {*classes, NORMAL, UNREADABLE}):
            notes.append(f"The truth has no {', '.join(foreign)}: those labels count as mistakes.")
        if self.scores and (unscored := sorted(set(self.frame_tally.classes) - set(self.scores))):
            notes.append(f"No scores for {', '.join(unscored)}: the AUC is over the other classes.")
        return notes + [NO_GROUPS] * any(sample.group is None for sample in self.samples)


def table_in(path: Path) -> Path:
    """The predictions that a folder of results holds, or else the path itself."""
    tables = path / FRAMES_FILE, path / "predictions.csv"
    return next(filter(Path.is_file, tables), path)


def score_images(path: Path, studies: Sequence[Study], truth: Sequence[Sample]) -> ScoredImages:
    """Of the table at `path`, or of several studies as one."""
    # A class has its column of scores, though it may be no frame's first label.
    named = [finding for sample in truth for finding in findings_of(sample)]
    if len(studies) > 1:
        given = _joined(studies, [read_predictions(s.path / FRAMES_FILE, named) for s in studies])
    else:
        path = table_in(studies[0].path if studies else path)
        given = read_predictions(path, named)
    return ScoredImages(given, truth, *match(path, given.rows, truth))


def _joined(studies: Sequence[Study], tables: Sequence[PredictionTable]) -> PredictionTable:
    rows = []
    for study, table in zip(studies, tables, strict=True):
        for row in table.rows:
            inner = "/" + row.cells["path"] if study.record.kind == "folder" else ""
            rows.append(Row(row.number, row.cells | {"path": study.record.input + inner}))
    scores = {
        name: np.concatenate([t.scores.get(name, 0 * t.scores[NORMAL]) for t in tables])
        for name in sorted({name for table in tables for name in table.scores})
    }
    return PredictionTable(rows, [label for t in tables for label in t.labels], scores, [])
