"""Plots and pictures for reports. They never touch pyplot, so they need no display."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

import matplotlib
import numpy as np
import PIL.Image
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from capsight.datasets.folds import Column
from capsight.evaluation.metrics import auc, confusion, roc_curve
from capsight.frames.view import Image


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (5.0, 4.4)
) -> tuple[Figure, Any]:
    """A figure of `size` inches and its axes, as `pyplot.subplots` returns them."""
    figure = Figure(figsize=size, layout="constrained")
    return figure, figure.subplots(rows, columns)


def literal(text: str) -> str:
    """A user's text, kept from being read as Matplotlib's mathematics."""
    return text.replace("$", r"\$")


def roc_plot(curves: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Figure:
    """One curve for each name, from which frames are positive and their scores."""
    figure, axes = new_figure()
    axes.plot([0, 1], [0, 1], color="0.8", linewidth=1)
    lines, names = [], []
    for name, (positive, score) in curves.items():
        if (area := auc(positive, score)) is not None:
            lines += axes.plot(*roc_curve(positive, score))
            names.append(f"{literal(name)} ({area:.3f})")
    if lines:
        axes.legend(lines, names, loc="lower right", title="AUC", fontsize="small")
    axes.set(xlabel="1 − specificity", ylabel="sensitivity", xlim=(-0.01, 1), ylim=(0, 1.01))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def confusion_plot(truth: Column, labels: Column) -> Figure:
    """Counts of frames, shaded by their share of each true class."""
    rows, columns, counts = confusion(truth, labels)
    size = max(5.0, 1.8 + 0.6 * len(columns)), max(4.4, 1.5 + 0.5 * len(rows))
    figure, axes = new_figure(size=size)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (y, x), count in np.ndenumerate(counts):
        color = "white" if shares[y, x] > 0.55 else "black"
        axes.text(x, y, f"{count:,}", ha="center", va="center", color=color)
    axes.set_xticks(range(len(columns)), map(literal, columns), rotation=35, ha="right")
    axes.set_yticks(range(len(rows)), map(literal, rows))
    axes.set(xlabel="called", ylabel="truth")
    return figure


def svg(figure: Figure) -> bytes:
    """Its text stays text, which the browser draws in any script."""
    buffer = io.BytesIO()
    style = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "capsight"})
    with style, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    return buffer.getvalue()


def thumbnail(image: Image) -> bytes:
    picture, buffer = PIL.Image.fromarray(image), io.BytesIO()
    picture.thumbnail((224, 224))
    picture.save(buffer, "JPEG", quality=88)
    return buffer.getvalue()
