"""Which frames are tested in which fold, and what a reader of the metrics must know about that."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from natsort import natsorted

from capsight.datasets.folds import ALWAYS_TRAINING, group_folds, random_folds
from capsight.datasets.sample import Sample, groups_by_label
from capsight.errors import InputError
from capsight.evaluation.audit.leaks import shared_groups
from capsight.labels import plain

Folds = list[str | None]  # each frame's test fold; None for one that is only trained on
GROUP_FOLDS = 5
RANDOM_FOLDS = 10  # the paper's
INFLATED = "Neighboring frames are near copies, and will inflate the result"


@dataclass(frozen=True)
class Split:
    kind: str
    folds: Folds
    not_measurable: dict[str, str]  # the classes that no fold tests, and why
    unseen_groups: bool  # every tested frame has a group, none of which its model trains on
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return natsorted({fold for fold in self.folds if fold is not None})


def split_samples(
    samples: Sequence[Sample], kind: str, n: int | None, seed: int, only: Sequence[str] = ()
) -> Split:
    """Split by `group`, by the `fold` column or at `random`. `only` names the folds to test."""
    if kind not in SPLITS:
        raise InputError(f"There is no split `{kind}`. Choose one of: {', '.join(SPLITS)}.")
    if n is not None and n < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {n}.")
    folds = SPLITS[kind](samples, n, seed)
    if not (names := set(folds) - {None}):
        raise InputError(NOTHING_TO_TEST[kind])
    if unknown := [name for name in only if plain(name) not in names]:
        listed = ", ".join(natsorted(map(str, names)))
        raise InputError(f"There is no fold `{unknown[0]}`. The folds are: {listed}.")
    leaks = list(_leaks(samples, kind, folds))
    notes = [*leaks]
    if n and len(names) != n:
        cause = "the `fold` column sets them" if kind == "fold" else "the data allows no more"
        notes.append(f"The folds number {len(names)}, not {n}: {cause}.")
    if only:
        wanted = set(map(plain, only))
        folds = [fold if fold in wanted else None for fold in folds]
    return Split(kind, folds, _not_measurable(samples, folds), not leaks, notes)


def _numbered(folds: Sequence[int]) -> Folds:
    return [None if fold == ALWAYS_TRAINING else str(fold) for fold in folds]


def _by_group(samples: Sequence[Sample], n: int | None, seed: int) -> Folds:
    labels, groups = [s.label for s in samples], [s.group for s in samples]
    return _numbered(group_folds(labels, groups, n or GROUP_FOLDS, seed).tolist())


def _at_random(samples: Sequence[Sample], n: int | None, seed: int) -> Folds:
    return _numbered(random_folds([s.label for s in samples], n or RANDOM_FOLDS, seed).tolist())


def _by_column(samples: Sequence[Sample], n: int | None, seed: int) -> Folds:
    folds = [None if s.fold == str(ALWAYS_TRAINING) else s.fold for s in samples]
    spans = defaultdict(set)
    for sample, fold in zip(samples, folds, strict=True):
        spans[sample.label].add(fold)
    # A class that lies in one fold could not be learned there. Its groups stay in training.
    lone = {label for label, span in spans.items() if len(span) == 1}
    kept = {s.group for s in samples if s.label in lone and s.fold} - {None}
    return [
        None if s.label in lone or s.group in kept else fold
        for s, fold in zip(samples, folds, strict=True)
    ]


SPLITS: dict[str, Callable[[Sequence[Sample], int | None, int], Folds]] = {
    "group": _by_group,
    "fold": _by_column,
    "random": _at_random,
}
NOTHING_TO_TEST = {
    "group": "No group can be left out, since each holds all the frames of some class. Add frames "
    "from more patients, or use --split random, whose figures are inflated.",
    "fold": "--split fold needs a `fold` column that spreads each class over several folds. Add "
    "one, or use --split group.",
    "random": "No frame can be left out, since each is the only one of its class. Add frames.",
}


def _leaks(samples: Sequence[Sample], kind: str, folds: Folds) -> Iterator[str]:
    loose = sum(
        s.group is None and fold is not None for s, fold in zip(samples, folds, strict=True)
    )
    if kind == "random":
        yield (
            f"The split is random. {INFLATED}: it says little about new patients. Report the "
            "figures of --split group first."
        )
    elif loose:
        which = "The frames" if not any(s.group for s in samples) else f"{loose:,} tested frames"
        yield (
            f"{which} have no groups, so one patient may be in both training and test. "
            f"{INFLATED}. Add a `group` column; `capsight audit --out` proposes one."
        )
    parts = [fold or "" for fold in folds]
    if kind == "fold" and (shared := shared_groups(samples, parts)):
        yield f"{len(shared):,} groups, such as {shared[0]}, lie in several folds. {INFLATED}."


def _not_measurable(samples: Sequence[Sample], folds: Folds) -> dict[str, str]:
    tested = {s.label for s, fold in zip(samples, folds, strict=True) if fold is not None}
    frames = Counter(sample.label for sample in samples)
    groups, causes = groups_by_label(samples), {}
    for label in sorted(set(frames) - tested):
        if frames[label] == 1:
            causes[label] = "it has one frame"
        elif len(groups[label]) == 1 and None not in groups[label]:
            causes[label] = f"its {frames[label]:,} frames are all from one group"
        else:
            causes[label] = "none of its frames could be left out in these folds"
    return causes
