"""Finished tables: the paper's figure beside ours on each split."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from capsight.evaluation.wording import NOT_MEASURABLE
from capsight.experiments import paper
from capsight.experiments.bench import Bench
from capsight.experiments.tables import TABLES, Row
from capsight.experiments.trials import Outcome, cross_validate
from capsight.files import write_csv

SPLITS = ("random", "unseen")
SOURCES = ("paper", *SPLITS)
# Each column's figure. The paper's F1 is the harmonic mean of mean precision and mean recall.
MANY_CLASSES = {
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "f1_of_means",
}
TWO_CLASSES = ("accuracy", "sensitivity", "specificity")


@dataclass(frozen=True)
class Sheet:
    """A table as it is saved. Each record has the same keys, which are its columns."""

    title: str
    names: Sequence[str]  # the columns that name a row
    figures: Sequence[str]  # each is a column for each of SOURCES
    records: list[dict[str, Any]]

    def save(self, path: Path) -> None:
        rows = (
            [round(value, 4) if isinstance(value, float) else value for value in record.values()]
            for record in self.records
        )
        write_csv(path, list(self.records[0]), rows)


@dataclass(frozen=True)
class Result:
    row: Row
    outcomes: dict[str, Outcome]  # by split


def run_table(bench: Bench, number: int) -> list[Result]:
    rows, results = list(TABLES[number].rows(bench)), []
    for done, row in enumerate(rows):
        bench.progress(f"Table {number}", done, len(rows))
        outcomes = cross_validate(bench, row.trial, bench.random, bench.unseen)
        results.append(Result(row, dict(zip(SPLITS, outcomes, strict=True))))
    return results


def sheet(bench: Bench, number: int, results: Sequence[Result]) -> Sheet:
    table, records = TABLES[number], []
    names = TWO_CLASSES if table.two_class else tuple(MANY_CLASSES)
    for result in results:
        record: dict[str, Any] = dict(zip(table.columns, result.row.names, strict=True))
        printed = paper.FIGURES[number].get(result.row.name)
        for i, name in enumerate(names):
            record[f"paper_{name}"] = printed and printed[i] / 100
        measured = {split: outcome.figures() for split, outcome in result.outcomes.items()}
        for split, figures in measured.items():
            for name in names:
                path = ("any_lesion", name) if table.two_class else (MANY_CLASSES[name],)
                record[f"{split}_{name}"] = _figure(figures, *path)
        for split, figures in measured.items():
            record[f"{split}_frames"] = len(result.outcomes[split].frames)
            for label in () if table.two_class else bench.classes:
                recall = _figure(figures, "per_class", label, "sensitivity")
                record[f"{split}_recall_{label}"] = recall
        reasons = dict.fromkeys(outcome.reason for outcome in result.outcomes.values())
        record |= {"settings": result.row.about, "note": "; ".join(filter(None, reasons))}
        records.append(record)
    return Sheet(table.title, table.columns, names, records)


def _figure(figures: Any, *path: str) -> float | str:
    for key in path:
        figures = (figures or {}).get(key)
    return NOT_MEASURABLE if figures is None else figures
