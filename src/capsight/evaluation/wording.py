"""Figures in words and rows, the same on the console and in the report."""

from collections.abc import Sequence
from typing import Any

from capsight.evaluation.metrics import Figures

Rows = list[list[Any]]
NOT_MEASURABLE = "not measurable"
OVERALL = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy (mean recall)",
    "precision": "precision",
    "f1": "F1",
    "mcc": "MCC",
    "auc": "AUC",
    "false_alarms_per_1000": "false alarms per 1,000 normal frames",
}
RATES = {"sensitivity": "sensitivity", "specificity": "specificity", "auc": "AUC"}


def cell(value: Any) -> str:
    """A fraction to three places, a count with separators, a dash for None, and text as it is."""
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def with_interval(figures: Figures, *keys: str) -> str:
    """The figure found under these keys, and its interval where it has one."""
    value: Any = figures
    bounds = figures.get("intervals")
    for key in keys:
        value, bounds = value[key], (bounds or {}).get(key)
    if value is None:
        return cell(None)
    places = 0 if keys[-1].endswith("per_1000") else 3
    interval = f" ({bounds[0]:.{places}f} to {bounds[1]:.{places}f})" if bounds else ""
    return f"{value:.{places}f}{interval}"


def overall_table(figures: Figures) -> tuple[list[str], Rows]:
    rows = [[name, with_interval(figures, key)] for key, name in OVERALL.items()]
    return ["figure", "value (95% interval)"], rows


def class_table(figures: Figures) -> tuple[list[str], Rows]:
    rows: Rows = []
    for name, each in figures["per_class"].items():
        rates = [with_interval(figures, "per_class", name, key) for key in RATES]
        rows.append([name, each["n"], *(rates if each["n"] else [NOT_MEASURABLE, "", ""])])
    if figures["any_lesion"]["specificity"] is not None:
        rates = [with_interval(figures, "any_lesion", key) for key in RATES]
        rows.append(["any lesion", figures["any_lesion"]["n"], *rates])
    return ["class", "frames", *RATES.values()], rows


def as_text(figures: Figures) -> str:
    count = f"{figures['n']:,} frames, of which {figures['unreadable']:,} unreadable."
    tables = (aligned(*table(figures)) for table in (overall_table, class_table))
    return "\n\n".join([count, *tables])


def aligned(header: Sequence[str], rows: Rows) -> str:
    lines = [list(header), *([cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
