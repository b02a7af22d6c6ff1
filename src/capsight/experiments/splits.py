"""The two ways in which frames are split into test folds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from capsight.datasets.folds import group_codes, group_folds, random_folds
from capsight.datasets.sample import Sample
from capsight.experiments.settings import Settings

Indexes = NDArray[np.intp]
Chosen = NDArray[np.bool_]  # one entry for each frame of the dataset


@dataclass(frozen=True, eq=False)
class Split:
    folds: Indexes  # each frame's test fold; -1 is never tested
    groups: Indexes | None  # that tuning must keep apart as well

    def training_parts(self) -> list[Chosen]:
        return [self.folds != fold for fold in range(self.folds.max() + 1)]


def groups_of(samples: Sequence[Sample]) -> Indexes:
    """Frames with no group may show one patient, so those of a source form a single group."""
    return group_codes([sample.group or (sample.source,) for sample in samples])


def at_random(samples: Sequence[Sample], settings: Settings) -> Split:
    labels = [sample.label for sample in samples]
    return Split(random_folds(labels, settings.random_folds, settings.seed), None)


def by_group(
    samples: Sequence[Sample], settings: Settings, together: Iterable[Indexes] = ()
) -> Split:
    """Groups that any of `together` runs across are held out as one."""
    groups = groups_of(samples)
    for frames in together:
        groups[np.isin(groups, groups[frames])] = groups[frames].min()
    labels = [sample.label for sample in samples]
    return Split(group_folds(labels, groups, settings.group_folds, settings.seed), groups)
