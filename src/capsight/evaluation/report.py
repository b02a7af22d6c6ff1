"""The page that `evaluate` writes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from capsight.detector import NORMAL
from capsight.evaluation import plots, wording
from capsight.evaluation.inference import FramePrediction
from capsight.evaluation.metrics import Metrics
from capsight.evaluation.mistakes import worst_mistakes
from capsight.evaluation.summary import columns
from capsight.files import replacing
from capsight.templating import render


def write_report(path: Path, metrics: Metrics, tested: Sequence[FramePrediction]) -> None:
    truth, labels, scores = columns(tested)
    shows = {name: np.array([name in each for each in truth]) for name in scores}
    curves = {name: (shows[name], values) for name, values in scores.items() if name != NORMAL}
    if len(set().union(*truth) - {NORMAL}) > 1:
        curves["any lesion"] = ~shows[NORMAL], -scores[NORMAL]
    page = render(
        "evaluation/templates/evaluation.html",
        wording=wording,
        plots=plots,
        title=wording.title(metrics),
        lead=wording.protocol(metrics),
        notes=metrics["notes"],
        metrics=metrics,
        roc=len(set(truth)) > 1 and plots.roc_plot(curves),
        confusion=plots.confusion_plot(truth, labels),
        mistakes=worst_mistakes(tested),
    )
    with replacing(path) as scratch:
        scratch.write_bytes(page)
