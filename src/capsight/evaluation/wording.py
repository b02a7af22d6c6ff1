"""Metrics in words and rows, the same on the console and in the report."""

from collections.abc import Iterable, Sequence
from typing import Any

from capsight.detector import NORMAL
from capsight.evaluation.metrics import Metrics
from capsight.evaluation.roc import AT_SPECIFICITY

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
PLACES = {"false_alarms_per_1000": 0, "false_findings_per_study": 1}
RATES = {"sensitivity": "sensitivity", "specificity": "specificity", "auc": "AUC"}


def cell(value: Any) -> str:
    """A fraction to three places, a count with separators, a dash for None, and text as it is."""
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def with_interval(metrics: Metrics, *keys: str) -> str:
    """The metric found under these keys, and its interval where it has one."""
    value: Any = metrics
    bounds = metrics.get("intervals")
    for key in keys:
        value, bounds = value[key], (bounds or {}).get(key)
    return estimate(value, bounds, keys[-1])


def estimate(value: float | None, bounds: Sequence[float] | None, metric: str) -> str:
    if value is None:
        return cell(None)
    places = PLACES.get(metric, 3)
    interval = f" ({bounds[0]:z.{places}f} to {bounds[1]:z.{places}f})" if bounds else ""
    return f"{value:z.{places}f}{interval}"


def overall_table(metrics: Metrics) -> tuple[list[str], Rows]:
    rows = [[name, with_interval(metrics, key)] for key, name in OVERALL.items()]
    return ["figure", "value (95% interval)"], rows


def class_table(metrics: Metrics) -> tuple[list[str], Rows]:
    rows: Rows = []
    for name, each in metrics["per_class"].items():
        rates = [with_interval(metrics, "per_class", name, key) for key in RATES]
        rows.append([name, each["n"], *(rates if each["n"] else [NOT_MEASURABLE, "", ""])])
    if metrics["any_lesion"]["n"]:
        rates = [with_interval(metrics, "any_lesion", key) for key in RATES]
        rows.append(["any lesion", metrics["any_lesion"]["n"], *rates])
    return ["class", "frames", *RATES.values()], rows


def specificity_table(metrics: Metrics) -> tuple[list[str], Rows]:
    ranked: dict[str, tuple[str, ...]] = {
        name: ("per_class", name)
        for name, each in metrics["per_class"].items()
        if name != NORMAL and each["auc"] is not None
    }
    ranked |= {} if metrics["any_lesion"]["auc"] is None else {"any lesion": ("any_lesion",)}
    rows = [
        [name, *(with_interval(metrics, *keys, key) for key in AT_SPECIFICITY)]
        for name, keys in ranked.items()
    ]
    return ["sensitivity for", *(f"at {p}% specificity" for p in AT_SPECIFICITY.values())], rows


def own_source_table(metrics: Metrics) -> tuple[list[str], Rows]:
    keys = "disease", "source", "n", "normal", "accuracy", *RATES
    rows = [[each[key] for key in keys] for each in metrics.get("against_own_source", ())]
    return ["disease", "own source", "frames", "normal frames", "accuracy", *RATES.values()], rows


def outline_table(metrics: Metrics) -> tuple[list[str], Rows]:
    keys = "n", "from_boxes", "mean_dice", "mean_dice_as_called"
    outlines = metrics.get("outlines", {})
    rows = [[disease, *(each[key] for key in keys)] for disease, each in outlines.items()]
    return ["outlines of", "masks", "of which boxes", "mean Dice", "as called"], rows


def parts_table(part: str, parts: Iterable[tuple[str, Metrics]]) -> tuple[list[str], Rows]:
    header = [part, "classes", "frames", "accuracy", "AUC", "lesions found"]
    rows = [
        [
            name,
            ", ".join(f"{label} {c['n']:,}" for label, c in each["per_class"].items()),
            *(each["n"], each["accuracy"], each["auc"], each["any_lesion"]["sensitivity"]),
            None if (alarms := each["false_alarms_per_1000"]) is None else round(alarms),
        ]
        for name, each in parts
    ]
    return [*header, "false alarms per 1,000"], rows


def title(metrics: Metrics) -> str:
    if metrics["split"] is None:
        return "Test of a trained model"
    if metrics["unseen_groups"]:
        return "Cross-validation on unseen groups"
    if metrics["split"] == "random":
        return "Cross-validation on a random split"
    return "Cross-validation, with patients possibly on both sides"


def protocol(metrics: Metrics) -> str:
    """What was tested, and on what."""
    groups = len(metrics["per_group"])
    frames = f"{metrics['n']:,} frames" + f" of {groups:,} group{'s' * (groups > 1)}" * bool(groups)
    frames += f" from {', '.join(metrics['datasets'])}" * bool(metrics["datasets"])
    if metrics["split"] is None:
        model = metrics["model"]
        return f"The {model['method']} model {model['fingerprint'][:12]} was tested on {frames}."
    settings = ", ".join(
        f"{key.replace('_', ' ')} {value}"
        for key, value in metrics["settings"].items()
        if value is not None
    )
    folds, rest = len(metrics["per_fold"]), metrics["only_trained_on"]
    return (
        f"{frames} were tested in {folds} fold{'s' * (folds > 1)}, each by a model that was "
        f"trained and tuned without that fold ({settings})."
    ) + f" Another {rest:,} were only trained on." * bool(rest)


def as_text(metrics: Metrics) -> str:
    count = f"Frames: {metrics['n']:,}. Unreadable: {metrics['unreadable']:,}."
    kinds = overall_table, class_table, specificity_table, own_source_table, outline_table
    tables = (table(metrics) for table in kinds)
    return "\n\n".join([count, *(aligned(header, rows) for header, rows in tables if rows)])


def aligned(header: Sequence[str], rows: Rows) -> str:
    lines = [list(header), *([cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def numeric_columns(rows: Rows) -> set[int]:
    return {i for row in rows for i, value in enumerate(row) if isinstance(value, int | float)}
