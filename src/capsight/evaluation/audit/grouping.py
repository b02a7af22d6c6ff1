"""Guessing which frames come from one patient, where a dataset does not say."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from natsort import index_natsorted
from numpy.typing import NDArray
from scipy.sparse import eye_array
from sklearn.cluster import AgglomerativeClustering, MiniBatchKMeans

from capsight.datasets.folds import group_codes
from capsight.datasets.sample import Sample, findings_of
from capsight.evaluation.audit.duplicates import equal_pairs, joined
from capsight.files import write_csv

FEWEST = 5
# File order means something where neighbors differ by less than this share of what any two do.
ORDERED = 0.9


def propose_groups(
    paths: Sequence[Path], colors: NDArray[np.float32], copies: NDArray[np.intp]
) -> tuple[NDArray[np.intp], str]:
    """A group for each frame, and what the groups rest on. Frames with one `copies` stay together.

    Too few groups only widen an interval, while too many leak, so the cuts are few.
    """
    n = len(paths)
    count = min(max(FEWEST, round(math.sqrt(n) / 2)), len(np.unique(colors, axis=0)))
    if count < 2:
        return np.zeros(n, dtype=np.intp), "likeness"
    # Frames sorted into a folder per class may still carry their numbers in the video.
    orders = [index_natsorted(map(key, paths)) for key in (str, lambda path: path.name)]
    order = min(orders, key=lambda order: _step(colors[order]))
    runs = np.empty(n, dtype=np.intp)
    if _step(colors[order]) < ORDERED * _step(np.random.default_rng(0).permutation(colors)):
        chain = eye_array(n, k=1, format="csr")
        runs[order] = AgglomerativeClustering(count, connectivity=chain).fit_predict(colors[order])
        basis = "file order and likeness"
    else:
        runs[:] = MiniBatchKMeans(count, random_state=0).fit_predict(colors)
        basis = "likeness"
    groups = joined(n, equal_pairs(runs.tolist()), equal_pairs(copies.tolist()))
    return group_codes(groups), basis


def _step(colors: NDArray[np.float32]) -> float:
    return float(np.linalg.norm(np.diff(colors, axis=0), axis=1).mean())


def write_table(path: Path, samples: Sequence[Sample]) -> None:
    """A dataset table. It has no folds, which may cut across the new groups."""
    folder = path.resolve().parent

    def written(file: Path | None) -> str | None:
        if file is None:
            return None
        file = file.parent.resolve() / file.name
        return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()

    rows = (
        [written(s.path), s.label, s.group, None if s.boxes else written(s.mask), s.source]
        for frame in samples
        for s in findings_of(frame)
    )
    write_csv(path, ["path", "label", "group", "mask", "source"], rows)
