"""Turning the datasets that a user names into checked samples."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from capsight.datasets import faults, layouts
from capsight.datasets.archives import packed_name, refuse_archives, still_packed
from capsight.datasets.label_table import COLUMNS, cell_faults, frames_of
from capsight.datasets.layouts import galar
from capsight.datasets.locating import child, entries
from capsight.datasets.sample import Sample, findings_of, joined
from capsight.datasets.table import EXCEL_SUFFIXES, Fault, NoHeader, read_rows, refuse_faults
from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.labels import letters, plain, spelled_as
from capsight.settings import PER_VIDEO

log = logging.getLogger(__name__)

# The table or folder that was read, its samples, and the faults in its cells.
Read = tuple[Path, list[Sample], list[Fault]]


def read_datasets(
    paths: Sequence[Path],
    *,
    classes: str | None = None,
    leave_out: Sequence[str] | None = (),
    need_frames: bool = True,
    damaged_ok: bool = False,
    own_classes: bool = False,
    per_video: int | None = None,
) -> list[Sample]:
    """The samples of tables and folders, each frame once. All of a dataset's faults are raised.

    `classes` ("A,B") keeps those diseases and normal; `leave_out` drops sources. Without
    `need_frames` no frame is looked for, and rows that repeat a frame are all kept. With
    `damaged_ok` a frame must be there but need not be readable. `own_classes` keeps a published
    set's classes. `per_video` thins Galar, by default only if frames are needed; 0 keeps it whole.
    """
    per_video = PER_VIDEO * need_frames if per_video is None else per_video
    read = [_read(Path(path), need_frames, own_classes, per_video) for path in paths]
    if len(read) > 1:
        read = _harmonized(read)
    everything = [sample for _, samples, _ in read for sample in samples]
    known = {label for sample in everything for label in sample.labels}
    labels = _chosen(classes.split(",") if classes else [], known, "class")
    dropped = _chosen(leave_out or [], {s.source for s in everything if s.source}, "source")
    kept: list[Sample] = []
    seen: dict[str, Sample] = {}
    for path, samples, found in read:
        found += faults.label_faults(samples)
        samples = [s for s in samples if s.source not in dropped]
        if need_frames:
            found += faults.file_faults(_with_classes(samples, labels), damaged_ok)
            # Of every class: a frame is not normal because its other label was not chosen.
            found += faults.repeat_faults(samples, seen)
        refuse_faults(path, list(dict.fromkeys(found)))
        kept += samples
    if not (kept := _with_classes(list(seen.values()) if need_frames else kept, labels)):
        raise InputError("No frames are left. Choose more classes, or leave out fewer sources.")
    return kept


def _with_classes(samples: list[Sample], labels: set[str]) -> list[Sample]:
    """The normal frames, and those with any of these labels, less their others."""
    if not labels:
        return samples
    frames = ([s for s in findings_of(f) if s.label in labels | {NORMAL}] for f in samples)
    return [joined(each) if len(each) > 1 else each[0] for each in frames if each]


def _harmonized(read: Sequence[Read]) -> list[Read]:
    """Each dataset is a source unless it names its own, and a group has one spelling in all."""
    stems = Counter(path.stem for path, _, _ in read)
    spellings: dict[str, str] = {}
    datasets = []
    for path, samples, found in read:
        name = path.stem if stems[path.stem] == 1 else f"{path.resolve().parent.name}/{path.stem}"
        samples = [
            replace(
                s,
                source=s.source or name,
                group=s.group and spellings.setdefault(plain(s.group), s.group),
            )
            for s in samples
        ]
        datasets.append((path, samples, found))
    return datasets


def _chosen(names: Sequence[str], known: set[str], kind: str) -> set[str]:
    chosen = {spelled_as(name.strip(), sorted(known)) for name in names if plain(name)}
    if unknown := sorted(chosen - known):
        raise InputError(
            f"The data has no {kind} `{unknown[0]}`. It has: {', '.join(sorted(known)) or 'none'}."
        )
    return chosen


def _read(path: Path, need_frames: bool, own_classes: bool, per_video: int) -> Read:
    if not path.exists():
        raise InputError(f"{path} is not there. Name a table (CSV or Excel) or a dataset folder.")
    if path.is_dir():
        if not (table := _table_in(path)):
            samples = galar.read(path, own_classes, need_frames, per_video)
            return path, samples or _read_folder(path, own_classes), []
        path = table
    try:
        rows = read_rows(path, ["path"], {**COLUMNS, **layouts.PUBLISHED_COLUMNS})
    except NoHeader:
        if samples := galar.read(path, own_classes, need_frames, per_video):
            return path, samples, []
        raise
    if {"truth", "label", "abnormality"} <= set(rows[0].cells):
        # What `evaluate` writes, where `label` is the model's word and must not pass for the truth.
        rows = [replace(row, cells={**row.cells, "label": row.cells["truth"]}) for row in rows]
    tried = (layout(path, rows, own_classes) for layout in layouts.TABLES)
    published = next(filter(None, tried), [])
    if not published and "label" not in rows[0].cells:
        raise NoHeader(f"{path}: found no column named `label`. Name it in the header row.")
    samples = published or frames_of(path, rows)
    present = [s for s in samples if os.path.isfile(s.path)] if need_frames else samples  # noqa: PTH113
    if len(present) < len(samples):
        folder = path.absolute().parent
        folder = folder.parent if folder.name == "official_splits" else folder
        _check_unpacked(folder, needed=bool(published) and not present)
        if published and present:  # These sets are often downloaded in part.
            log.warning(
                f"{path}: using the {len(present):,} of {len(samples):,} frames that are there."
            )
            samples = present
    return path, samples, list(cell_faults(rows))


def _read_folder(folder: Path, own_classes: bool) -> list[Sample]:
    samples = next(filter(None, (layout(folder, own_classes) for layout in layouts.FOLDERS)), [])
    _check_unpacked(folder, needed=not samples)
    if not samples:
        raise InputError(
            f"{folder} holds no labelled frames. Put them in one folder per class, or list them in "
            "a table with the columns `path` and `label`."
        )
    return samples


def _check_unpacked(folder: Path, needed: bool) -> None:
    """Refuse the archives that hold a class, or all if they are `needed`. Mention any others."""
    inner = child(folder, "labelled_images")
    archives = still_packed(inner if inner and inner.is_dir() else folder)
    classes = [
        archive
        for archive in archives
        if layouts.is_class(packed_name(archive)) or layouts.is_class(letters(archive.parent.name))
    ]
    refuse_archives(archives if needed else classes)
    for archive in archives:
        log.warning(f"{archive} is left out. If it holds frames, unpack it.")


def _table_in(folder: Path) -> Path | None:
    """The one table of labels that lies in a folder."""
    tables = [
        path
        for path in entries(folder)
        if path.suffix.lower() in (".csv", ".tsv", *EXCEL_SUFFIXES) and _lists_labels(path)
    ]
    if len(tables) > 1:
        names = ", ".join(table.name for table in tables)
        raise InputError(f"{folder} holds several tables of labels ({names}). Name the one to use.")
    return tables[0] if tables else None


def _lists_labels(table: Path) -> bool:
    try:
        read_rows(table, ["path", "label"], COLUMNS)
    except NoHeader:
        return False
    return True
