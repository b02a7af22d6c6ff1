"""Runs of consecutive frames: the groups, or those that a table names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from natsort import index_natsorted

from capsight.datasets.sample import Sample
from capsight.datasets.table import Fault, read_rows, refuse_faults
from capsight.experiments.splits import Indexes


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    frames: Indexes


def clips_of_groups(samples: Sequence[Sample]) -> list[Clip]:
    groups = np.array([sample.group or "" for sample in samples])
    names = filter(None, dict.fromkeys(groups.tolist()))
    return [Clip(name, np.flatnonzero(groups == name)) for name in names]


def read_clips(path: Path, samples: Sequence[Sample]) -> list[Clip]:
    """Each row's frames from `first` to `last`, with the dataset's paths in natural order."""
    names = [sample.name.replace("\\", "/") for sample in samples]
    order = np.array(index_natsorted(names))
    place, counts = {names[index]: i for i, index in enumerate(order)}, Counter(names)
    clips, faults = list[Clip](), list[Fault]()
    for row in read_rows(path, ["first", "last"], {"first": [], "last": [], "clip": ["name"]}):
        ends = [row.cells[column].replace("\\", "/") for column in ("first", "last")]
        if row.fault:
            faults.append((row.number, row.fault))
        elif not all(ends):
            faults.append((row.number, "`first` or `last` is empty. Give a path in each."))
        elif unknown := [end for end in ends if counts[end] != 1]:
            cause = f"`{unknown[0]}` is not one frame of the data. Copy a path from its table."
            faults.append((row.number, cause))
        elif place[ends[0]] > place[ends[1]]:
            faults.append((row.number, "`first` comes after `last`. Swap them."))
        else:
            frames = order[place[ends[0]] : place[ends[1]] + 1]
            clips.append(Clip(row.cells.get("clip") or f"clip {len(clips) + 1}", frames))
    refuse_faults(path, faults)
    return clips
