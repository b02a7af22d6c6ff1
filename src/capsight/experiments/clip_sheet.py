"""Table 7: the method on runs of consecutive frames."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from capsight.detector import NORMAL
from capsight.evaluation.wording import NOT_MEASURABLE
from capsight.experiments import paper
from capsight.experiments.bench import Bench
from capsight.experiments.clips import Clip
from capsight.experiments.results import SPLITS, TWO_CLASSES, Sheet
from capsight.experiments.trials import METHOD, Outcome, cross_validate

FIGURES = (*TWO_CLASSES, "found")
ALL_LESIONS = "any disease"


def clip_sheet(bench: Bench, clips: Sequence[Clip]) -> Sheet:
    """A row for each clip, and then the means over the clips of each type."""
    outcomes = cross_validate(bench, METHOD, bench.random, bench.unseen_clips)
    records = []
    for clip in clips:
        lesions = Counter(label for label in bench.labels[clip.frames].tolist() if label != NORMAL)
        kind = max(lesions, key=lesions.__getitem__, default=NORMAL)
        record = _start(clip.name, kind, len(clip.frames))
        for split, outcome in zip(SPLITS, outcomes, strict=True):
            figures = zip(FIGURES, clip_figures(clip, outcome), strict=True)
            record |= {f"{split}_{name}": value for name, value in figures}
        records.append(record)
    kinds = {kind: [r for r in records if r["type"] == kind] for kind in bench.classes}
    kinds[ALL_LESIONS] = [record for record in records if record["type"] != NORMAL]
    for kind, members in kinds.items():
        if members or kind == ALL_LESIONS:
            name = f"mean of {len(members)}"
            record = _start(name, kind, sum(member["frames"] for member in members))
            for column in (f"{split}_{name}" for split in SPLITS for name in FIGURES):
                record[column] = _mean([member[column] for member in members] or [NOT_MEASURABLE])
            records.append(record)
    return Sheet("Continuous clips", ("clip", "type", "frames"), FIGURES, records)


def clip_figures(clip: Clip, outcome: Outcome) -> list[Any]:
    """A frame counts only under its own label, and one such diseased frame finds the lesion."""
    inside = np.isin(outcome.frames, clip.frames)
    if inside.sum() < len(clip.frames):
        return [NOT_MEASURABLE] * len(FIGURES)
    right, sick = (outcome.labels == outcome.truth)[inside], outcome.truth[inside] != NORMAL
    found = [right[sick].any()] if sick.any() else []
    return [_mean(list(map(float, part))) for part in (right, right[sick], right[~sick], found)]


def _start(name: str, kind: str, frames: int) -> dict[str, Any]:
    """The paper's clips are not ours, so a row shows their mean for the same type."""
    alike = [
        [*(value and value / 100 for value in (accuracy, found, cleared)), float(found > 0)]
        for disease, accuracy, found, cleared in paper.CLIPS
        if kind in (disease, ALL_LESIONS)
    ]
    means = {f"paper_{name}": _mean([row[i] for row in alike]) for i, name in enumerate(FIGURES)}
    return {"clip": name, "type": kind, "frames": frames} | means


def _mean(values: Sequence[Any]) -> float | str | None:
    if numbers := [value for value in values if isinstance(value, float)]:
        return sum(numbers) / len(numbers)
    return NOT_MEASURABLE if NOT_MEASURABLE in values else None
