"""A published set's labelled frames as the truth for their video."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from capsight.datasets.locating import folded
from capsight.datasets.sample import Sample
from capsight.evaluation.videos.truth import Mark
from capsight.study.folder import Study

IMAGE_KINDS = ("folder", "image")  # of studies whose frames have names of their own


def places(study: Study, samples: Sequence[Sample]) -> list[int | None]:
    """Each one's frame. A folder may hold only some of its video's, so file names come first."""
    if not samples:
        return []
    if study.record.kind in IMAGE_KINDS:
        files = {_stem(name): frame for frame, name in enumerate(study.column("source"))}
        found = [files.get(_stem(sample.name)) for sample in samples]
        if any(frame is not None for frame in found):
            return found
    numbers = sorted(sample.frame or 0 for sample in samples)
    if len(numbers) == study.record.frames and numbers[-1] >= len(numbers):
        # A video that was made of just the labelled frames, as Galar gives no other.
        order = {number: frame for frame, number in enumerate(numbers)}
        return [order[sample.frame or 0] for sample in samples]
    return [sample.frame for sample in samples]


def sample_marks(samples: Sequence[Sample], frames: Sequence[int | None]) -> Iterator[Mark]:
    """One for each run, since Galar labels millions of frames."""
    shown = defaultdict(list)
    for sample, frame in zip(samples, frames, strict=True):
        if frame is not None:
            for label in sample.labels:
                shown[label].append(frame)
    for label, listed in shown.items():
        each = np.unique(listed)
        for run in np.split(each, np.flatnonzero(np.diff(each) > 1) + 1):
            video, patient = samples[0].video or "", samples[0].group
            yield Mark(video, int(run[0]), int(run[-1]), label, is_range=False, patient=patient)


def _stem(path: str) -> str:
    return folded(path.rpartition("/")[2].rpartition(".")[0])
