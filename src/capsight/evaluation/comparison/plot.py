"""The models' ROC curves, beside their FROCs or their main metrics."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from capsight.detector import NORMAL
from capsight.evaluation import plots
from capsight.evaluation.tally import Metrics, Tally

LINES = "-", "--", ":", "-."  # once the ten colors are used up


def comparison_plot(metrics: Metrics, tallies: Mapping[str, Tally]) -> Figure:
    figure, axes = plots.new_figure(1, 2, (10, 4.2 + 0.12 * len(tallies)))
    handles = []
    for index, (name, tally) in enumerate(tallies.items()):
        style = {"color": f"C{index}", "linestyle": LINES[index // 10 % len(LINES)]}
        handles += axes[0].plot(*_roc(tally), **style)
        row = metrics["models"][index]
        called = row.get("any_lesion.specificity"), row.get("any_lesion.sensitivity")
        if None not in called:
            axes[0].plot(1 - called[0], called[1], "o", color=style["color"], clip_on=False)
        if metrics["froc"]:
            points = [point for point in metrics["froc"] if point["model"] == name]
            false = [0, *(point["false_findings_per_study"] for point in points)]
            found = [0, *(point["sensitivity"] for point in points)]
            axes[1].step(false, found, where="post", marker="o", markevery=[-1], **style)
        else:
            _intervals(axes[1], metrics, index)
    axes[0].set(title="Frames with any lesion", xlabel="1 − specificity", ylabel="sensitivity")
    axes[0].set(xlim=(-0.01, 1), ylim=(0, 1.01))
    if metrics["froc"]:
        axes[1].set(title="Lesions (FROC)", xlabel="false findings per study", ylabel="sensitivity")
        axes[1].set_xscale("symlog", linthresh=1, linscale=0.5)
        most = max(1, *(point["false_findings_per_study"] for point in metrics["froc"]))
        ticks = [0, 1, *(step * 10**power for power in range(7) for step in (3, 10))]
        axes[1].set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes[1].set(xlim=(-0.03, 1.2 * most), ylim=(0, 1.01))
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
    names = list(map(plots.literal, tallies))
    figure.legend(handles, names, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _roc(tally: Tally) -> tuple[Any, Any]:
    """Of any lesion: the curve for normal frames, turned around."""
    if NORMAL not in tally.rocs or len(tally.classes) < 2:
        return [], []
    cleared, found = tally.rocs[NORMAL].points(np.ones((tally.groups, 1)))
    return 1 - cleared / cleared[0], found / found[-1]


def _intervals(axes: Any, metrics: Metrics, index: int) -> None:
    shown = [k for k in metrics["titles"] if k == "accuracy" or k.startswith("any_lesion.")]
    row, offset = metrics["models"][index], 0.6 * ((index + 0.5) / len(metrics["models"]) - 0.5)
    for place, key in enumerate(shown):
        ends = [row[f"{key}_low"], row[f"{key}_high"]]
        axes.plot(ends, [place + offset] * 2, color=f"C{index}")
        axes.plot([row[key]], place + offset, "o", color=f"C{index}", markersize=4)
    names = [metrics["titles"][key].replace(" at ", "\nat ") for key in shown]
    axes.set_yticks(range(len(shown)), names, fontsize="small")
    axes.set(title="With 95% intervals", ylim=(len(shown) - 0.5, -0.5))
