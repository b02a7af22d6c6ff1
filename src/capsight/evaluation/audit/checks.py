"""Running every check of the audit."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from capsight.datasets.reading import read_datasets
from capsight.datasets.sample import Sample, groups_by_label
from capsight.errors import InputError
from capsight.evaluation.audit import leaks
from capsight.evaluation.audit.appearance import Appearance, appearances
from capsight.evaluation.audit.duplicates import equal_pairs, joined, near_pairs, sets_of
from capsight.evaluation.audit.shortcuts import shortcuts
from capsight.evaluation.metrics import FORMAT, Metrics
from capsight.progress import Progress, silent
from capsight.settings import PER_VIDEO

ENOUGH_GROUPS = 5  # one for each fold


def audit(
    datasets: Sequence[Path],
    *,
    out: Path | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> Metrics:
    """The findings on one dataset and its folds, or on several and what they share.

    `out` gets the frames as one table, with proposed groups where they had none.
    """
    read = [read_datasets([path], need_frames=False, per_video=PER_VIDEO) for path in datasets]
    samples = [sample for each in read for sample in each]
    origin = [number for number, each in enumerate(read) for _ in each]
    parts: leaks.Parts = origin if len(read) > 1 else [sample.fold for sample in samples]
    files = [os.path.abspath(sample.path) for sample in samples]  # noqa: PTH100 - no disk
    present = list(filter(os.path.isfile, dict.fromkeys(files)))
    looks = dict(zip(present, appearances([*map(Path, present)], workers, progress), strict=True))
    seen = {i: look for i, file in enumerate(files) if (look := looks.get(file))}

    exact, copies = _copies(files, seen)
    exact_sets = sets_of(exact)
    copy_sets = sets_of(copies)
    near_sets = [members for members in copy_sets if len(set(exact[members])) > 1]
    conflicts = [m for m in exact_sets if len({samples[i].label for i in m}) > 1]
    near_conflicts = [m for m in near_sets if len({samples[i].label for i in m}) > 1]
    groups = [sample.group for sample in samples]
    neighbors = leaks.shared_neighbors(samples, parts)

    def named(sets: Sequence[Sequence[int]]) -> list[list[dict[str, Any]]]:
        return [
            [{"dataset": origin[i], "path": samples[i].name, "label": samples[i].label} for i in m]
            for m in sets
        ]

    def across(column: leaks.Parts) -> list[list[int]]:
        return [members for members in copy_sets if len({column[i] for i in members} - {None}) > 1]

    sourced = [sample for sample in samples if sample.source]
    sources = [str(sample.source) for sample in sourced]
    classes = _classes(samples)
    return {
        "format": FORMAT,
        "datasets": [str(path) for path in datasets],
        "frames": len(samples),
        "frames_looked_at": len(seen),
        "frames_absent": sum(file not in looks for file in files),
        "damaged": [file for file, look in looks.items() if look is None],
        "split": "datasets" if len(read) > 1 else "folds" if len(set(parts) - {None}) > 1 else None,
        "shared_groups": leaks.shared_groups(samples, parts),
        "shared_neighbors": {"frames": len(neighbors), "examples": named(neighbors[:10])},
        "shared_duplicates": named(across(parts)),
        "exact_duplicates": named(exact_sets),
        "near_duplicates": named(near_sets),
        "conflicting_labels": named(conflicts),
        "near_conflicting_labels": named(near_conflicts),
        "duplicates_across_groups": named(across(groups)),
        "classes": classes,
        "frames_without_group": groups.count(None),
        "too_few_groups": [name for name, c in classes.items() if 0 < c["groups"] < ENOUGH_GROUPS],
        "border": _shortcuts([samples[i] for i in seen], [look.border for look in seen.values()]),
        "source": _shortcuts(sourced, sources) if len(set(sources)) > 1 else None,
        "proposed_groups": _propose(samples, files, seen, copies, out),
    }


def _copies(
    files: Sequence[str], seen: dict[int, Appearance]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A number for each frame that its exact copies share, and one that near copies share too."""
    same = equal_pairs([seen[i].digest if i in seen else file for i, file in enumerate(files)])
    exact = joined(len(files), same)
    distinct = np.array([i for i in seen if same[0, i] == i], dtype=np.intp)
    if not len(distinct):
        return exact, exact
    near = distinct[near_pairs(np.array([seen[i].spectrum for i in distinct]))]
    return exact, joined(len(files), same, near)


def _classes(samples: Sequence[Sample]) -> dict[str, dict[str, int]]:
    groups = groups_by_label(samples)
    counts = sorted(Counter(sample.label for sample in samples).items())
    return {name: {"frames": n, "groups": len(groups[name] - {None})} for name, n in counts}


def _shortcuts(samples: Sequence[Sample], kinds: Sequence[str]) -> Metrics | None:
    labels = [sample.label for sample in samples]
    return shortcuts(labels, kinds) if len(set(labels)) > 1 else None


def _propose(
    samples: Sequence[Sample],
    files: Sequence[str],
    seen: dict[int, Appearance],
    copies: NDArray[np.intp],
    out: Path | None,
) -> Metrics | None:
    first: dict[str, int] = {}
    for i in seen:
        first.setdefault(files[i], i)
    disputed = {files[i] for i in seen if samples[i].label != samples[first[files[i]]].label}
    kept = {i: samples[i] for file, i in first.items() if file not in disputed}
    loose = [i for i, sample in kept.items() if sample.group is None]
    if not loose:
        if out:
            cause = "every frame has a group already" if kept else "no frame could be read"
            raise InputError(f"{out} was not written: {cause}. Run again without --out.")
        return None
    from capsight.evaluation.audit.grouping import propose_groups, write_table  # slow to import

    colors = np.array([seen[i].colors for i in loose])
    codes, basis = propose_groups([Path(files[i]) for i in loose], colors, copies[loose])
    # Frames that hold a copy of a frame with a known group are of that group.
    known = {copies[i]: sample.group for i, sample in kept.items() if sample.group}
    names = {code: known[c] for code, c in zip(codes, copies[loose], strict=True) if c in known}
    for i, code in zip(loose, codes, strict=True):
        kept[i] = replace(kept[i], group=names.get(code, f"proposed-{code + 1:03}"))
    if out:
        write_table(out, list(kept.values()))
    return {
        "frames": len(loose),
        "groups": int(codes.max()) + 1,
        "largest": int(np.bincount(codes).max()),
        "basis": basis,
        "table": out and str(out),
        "rows_left_out": len(samples) - len(kept),
    }
