"""Pairing predictions with labelled frames, whose paths may start at different folders."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from capsight.datasets.locating import folded
from capsight.datasets.sample import Sample
from capsight.datasets.table import Fault, Row, refuse_faults
from capsight.errors import InputError

Parts = tuple[str, ...]


def match(table: Path, rows: Sequence[Row], truth: Sequence[Sample]) -> tuple[dict[int, int], bool]:
    """The row for each labelled frame that has one, and whether file names alone paired them.

    Two paths are one frame if one is the end of the other. Where that pairs nothing, the folders
    are ignored.
    """
    written = [_parts(row.cells["path"]) for row in rows]
    names = [_parts(sample.name) for sample in truth]
    places = [_parts(str(sample.path.absolute())) for sample in truth]
    if pairs := _pair(table, rows, written, truth, names, places):
        return pairs, False
    files = [name[-1:] for name in names]
    if pairs := _pair(table, rows, [parts[-1:] for parts in written], truth, files, files):
        return pairs, True
    raise InputError(
        f"{table} names none of the frames: it has {rows[0].cells['path']}, and they are named "
        f"like {truth[0].name}. Give the predictions for these frames."
    )


def _parts(path: str) -> Parts:
    return tuple(p for p in folded(path).replace("\\", "/").split("/") if p not in ("", ".", ".."))


def _pair(
    table: Path,
    rows: Sequence[Row],
    written: Sequence[Parts],
    truth: Sequence[Sample],
    names: Sequence[Parts],
    places: Sequence[Parts],
) -> dict[int, int]:
    whole: dict[Parts, list[int]] = defaultdict(list)
    ends: dict[Parts, list[int]] = defaultdict(list)
    for index, (name, place) in enumerate(zip(names, places, strict=True)):
        whole[name].append(index)
        for end in {parts[i:] for parts in (name, place) for i in range(len(parts))}:
            ends[end].append(index)
    pairs: dict[int, int] = {}
    faults: list[Fault] = []
    for index, (row, parts) in enumerate(zip(rows, written, strict=True)):
        shorter = (whole.get(parts[i:]) for i in range(1, len(parts)))
        found = whole.get(parts) or ends.get(parts) or next(filter(None, shorter), [])
        path = row.cells["path"]
        if len(found) > 1:
            one, other = (truth[i].name for i in found[:2])
            faults.append((row.number, f"{path} may be {one} or {other}. Give its folder too."))
        elif found and rows[first := pairs.setdefault(found[0], index)].cells != row.cells:
            earlier = f"{truth[found[0]].name} has another prediction in row {rows[first].number}"
            faults.append((row.number, f"{earlier} already. Keep one."))
    refuse_faults(table, faults)
    return pairs
