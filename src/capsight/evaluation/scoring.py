"""Metrics for anybody's predictions: a table of them, or scanned studies."""

from collections.abc import Sequence
from pathlib import Path

from capsight.errors import InputError
from capsight.evaluation.arguments import AnyPath, Paths, as_paths
from capsight.evaluation.images import ScoredImages, score_images, table_in
from capsight.evaluation.metrics import (
    FORMAT,
    above_half,
    bounds,
    draws,
    estimates,
    frame_metrics,
)
from capsight.evaluation.results import Results
from capsight.evaluation.tally import Metrics
from capsight.evaluation.videos.pairing import GivenTruth, studies_in
from capsight.evaluation.videos.scoring import ScoredVideos

Scored = ScoredImages | ScoredVideos


def score(predictions: Paths, truth: AnyPath, *, own_classes: bool = False) -> Results:
    """Measure a table of predictions, or studies and folders of them, against the truth."""
    scored = paired(as_paths(predictions), GivenTruth(Path(truth), own_classes))
    metrics = measured(scored)
    metrics["intervals"] = bounds(drawn(scored))
    metrics["score_above_half"] = above_half(scored.frame_tally, metrics["per_class"])
    ending = {"complete": scored.complete, "notes": [*scored.left_out(), *scored.notes()]}
    return Results(
        {"format": FORMAT, **metrics, **scored.details(), **ending}, scored.frame_columns
    )


def paired(paths: Sequence[Path], truth: GivenTruth) -> Scored:
    for path in paths:
        if studies_in([path]):
            continue
        if not table_in(path).is_file():
            cause = "holds no study and no predictions" if path.exists() else "is not there"
            raise InputError(f"{path} {cause}. Name studies, or a table of predictions.")
        if len(paths) > 1:
            raise InputError(f"{path} is a table. Score it by itself, or use `capsight compare`.")
    studies = studies_in(paths)
    if videos := truth.paired(studies):
        return ScoredVideos(videos)
    return score_images(paths[0], studies, truth.samples)


def measured(scored: Scored) -> Metrics:
    metrics = frame_metrics(scored.frame_tally)
    if isinstance(scored, ScoredVideos):
        metrics |= scored.lesion_tally.with_counts(estimates(scored.lesion_tally))
    return metrics


def drawn(scored: Scored) -> Metrics | None:
    """Those metrics in each resample."""
    resampled = draws(scored.frame_tally)
    if resampled and isinstance(scored, ScoredVideos):
        resampled |= draws(scored.lesion_tally) or {}
    return resampled
