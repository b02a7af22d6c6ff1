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
    if figures["any_lesion"]["n"]:
        rates = [with_interval(figures, "any_lesion", key) for key in RATES]
        rows.append(["any lesion", figures["any_lesion"]["n"], *rates])
    return ["class", "frames", *RATES.values()], rows


def own_source_table(figures: Figures) -> tuple[list[str], Rows]:
    keys = "disease", "source", "n", "normal", "accuracy", *RATES
    rows = [[each[key] for key in keys] for each in figures.get("against_own_source", ())]
    return ["disease", "own source", "frames", "normal frames", "accuracy", *RATES.values()], rows


def outline_table(figures: Figures) -> tuple[list[str], Rows]:
    keys = "n", "from_boxes", "mean_dice", "mean_dice_as_called"
    outlines = figures.get("outlines", {})
    rows = [[disease, *(each[key] for key in keys)] for disease, each in outlines.items()]
    return ["outlines of", "masks", "of which boxes", "mean Dice", "as called"], rows


def title(figures: Figures) -> str:
    if figures["split"] is None:
        return "Test of a trained model"
    if figures["unseen_groups"]:
        return "Cross-validation on unseen groups"
    if figures["split"] == "random":
        return "Cross-validation on a random split"
    return "Cross-validation, with patients possibly on both sides"


def protocol(figures: Figures) -> str:
    """What was tested, and on what."""
    groups = len(figures["per_group"])
    frames = f"{figures['n']:,} frames" + f" of {groups:,} group{'s' * (groups > 1)}" * bool(groups)
    frames += f" from {', '.join(figures['datasets'])}" * bool(figures["datasets"])
    if figures["split"] is None:
        model = figures["model"]
        return f"The {model['method']} model {model['fingerprint'][:12]} was tested on {frames}."
    settings = ", ".join(
        f"{key.replace('_', ' ')} {value}"
        for key, value in figures["settings"].items()
        if value is not None
    )
    folds, rest = len(figures["per_fold"]), figures["only_trained_on"]
    return (
        f"{frames} were tested in {folds} fold{'s' * (folds > 1)}, each by a model that was "
        f"trained and tuned without that fold ({settings})."
    ) + f" Another {rest:,} were only trained on." * bool(rest)


def as_text(figures: Figures) -> str:
    count = f"Frames: {figures['n']:,}. Unreadable: {figures['unreadable']:,}."
    tables = (t(figures) for t in (overall_table, class_table, own_source_table, outline_table))
    return "\n\n".join([count, *(aligned(header, rows) for header, rows in tables if rows)])


def aligned(header: Sequence[str], rows: Rows) -> str:
    lines = [list(header), *([cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
