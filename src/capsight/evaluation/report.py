"""The page that `evaluate` writes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from markupsafe import Markup

from capsight.detector import NORMAL
from capsight.evaluation import page, wording
from capsight.evaluation.metrics import Figures
from capsight.evaluation.mistakes import mistake_pieces
from capsight.evaluation.plots import confusion_plot, roc_plot
from capsight.evaluation.trials import Trial, columns

GROUPS_SHOWN = 100


def write_report(path: Path, figures: Figures, trials: Sequence[Trial]) -> None:
    pieces = [*_headline(figures), *_plots(trials), *_details(figures), *mistake_pieces(trials)]
    page.write_page(path, wording.title(figures), pieces)


def _headline(figures: Figures) -> Iterator[Markup]:
    yield page.paragraph(wording.protocol(figures))
    yield from map(page.note, figures["notes"])
    yield page.heading("Figures")
    yield page.table(*wording.overall_table(figures))
    yield page.table(*wording.class_table(figures))
    yield page.paragraph(
        f"“Normal” means that none of these was found: {', '.join(figures['diseases'])}. "
        "Each class is measured against all the others, and averages weigh the classes equally. "
        "In “any lesion”, naming the wrong disease still counts as finding it. An unreadable "
        "frame is always a mistake. Intervals come from resampling whole groups."
    )


def _plots(trials: Sequence[Trial]) -> Iterator[Markup]:
    truth, labels, scores = columns(trials)
    classes = np.array(truth)
    curves = {name: (classes == name, values) for name, values in scores.items() if name != NORMAL}
    if len(set(truth) - {NORMAL}) > 1:
        curves["any lesion"] = classes != NORMAL, -scores[NORMAL]
    yield page.heading("ROC curves and confusion matrix")
    if len(set(truth)) > 1:
        yield page.plot(roc_plot(curves), "Each disease against all other frames.")
    yield page.plot(confusion_plot(truth, labels), "Frames, shaded by their share of each row.")


def _details(figures: Figures) -> Iterator[Markup]:
    if figures["against_own_source"]:
        yield page.heading("Each disease against normal frames of its own source")
        yield page.paragraph(
            "A model can tell cameras apart without seeing any lesion. Within one source that "
            "helps it less; `capsight audit` tells whether the border still gives a class away."
        )
        yield page.table(*wording.own_source_table(figures))
    if figures["outlines"]:
        yield page.heading("Outlines")
        yield page.paragraph(
            "The overlap of the model's outline of the true disease with the dataset's mask, over "
            "every frame that has one. “As called” gives 0 to a frame that got another label, "
            "since a scan would not outline the disease there."
        )
        yield page.table(*wording.outline_table(figures))
    for part in ("source", "fold"):
        if len(each := figures[f"per_{part}"]) > 1:
            yield page.heading(f"By {part}")
            yield _parts_table(part, list(each.items()))
    if groups := sorted(figures["per_group"].items(), key=lambda item: item[1]["accuracy"]):
        yield page.heading("By group, worst first")
        yield _parts_table("group", groups[:GROUPS_SHOWN])
        if len(groups) > GROUPS_SHOWN:
            yield page.paragraph(f"metrics.json holds all {len(groups):,} groups.")


def _parts_table(part: str, parts: Sequence[tuple[str, Figures]]) -> Markup:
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
    return page.table([*header, "false alarms per 1,000"], rows)
