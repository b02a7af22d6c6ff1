"""Galar: for each video a folder of frames, and a table with a column of 0 and 1 for each class."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from capsight.datasets.archives import refuse_archives, still_packed
from capsight.datasets.locating import entries
from capsight.datasets.sample import Sample, ranked
from capsight.datasets.table import Fault, NoHeader, Row, read_rows, refuse_faults
from capsight.detector import NORMAL
from capsight.errors import InputError

log = logging.getLogger(__name__)

SOURCE = "galar"
# Its other columns, the sections and the view's quality, are not classes.
LABELS = {
    **dict.fromkeys(("active bleeding", "blood", "hematin"), "bleeding"),
    **dict.fromkeys(("cancer", "polyp"), "tumor"),
    **{n: n for n in ("ulcer", "angiectasia", "erosion", "erythema", "ibd", "celiac")},
    **{n: n for n in ("esophagitis", "varices", "foreign body")},
    "lymphangioectasis": "lymphangiectasia",
    **dict.fromkeys(("z-line", "pylorus", "ampulla of vater", "ileocecal valve"), NORMAL),
}
REQUIRED = "frame", "active bleeding", "angiectasia"
ALIASES = dict.fromkeys(("frame", *LABELS), ()) | {"lymphangioectasis": ("lymphangiectasia",)}
MARKS = {"0": False, "0.0": False, "0,0": False, "1": True, "1.0": True, "1,0": True}
FIRST_TEST_VIDEO = 61  # in its authors' split
VIDEO = re.compile(r"(?:recording_)?([0-9]{1,4})")
FRAME_FILE = re.compile(r"frame_([0-9]+)\.(?:png|jpe?g)", re.IGNORECASE)
FRAME_NUMBER = re.compile(r"([0-9]{1,9})(?:[.,]0*)?")


class GalarFrame(NamedTuple):
    number: int  # in its file's name. In some videos they go up by five
    row: int
    labels: tuple[str, ...]


def read(path: Path, own_classes: bool, need_frames: bool, per_video: int) -> list[Sample]:
    """One table, their folder, or the whole download. Nothing, if it is not Galar.

    A video gives at most `per_video` frames with the same labels, or all if that is 0.
    """
    tables = _tables(path) if path.is_dir() else [path]
    folders = _video_folders(tables[0]) if tables else {}
    samples: list[Sample] = []
    listed = present = 0
    for table in tables:
        try:
            rows = read_rows(table, REQUIRED, ALIASES)
        except NoHeader:
            if listed:
                raise
            return []
        frames = _frames(table, rows, own_classes)
        video = int(match[1]) if (match := VIDEO.fullmatch(table.stem)) else None
        folder = folders.get(video, table.with_suffix(""))
        names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 - millions of them
        files = {int(m[1]): m[0] for m in map(FRAME_FILE.fullmatch, names) if m}
        places = [i for i, frame in enumerate(frames) if frame.number in files or not need_frames]
        listed, present = listed + len(frames), present + len(places)
        stem, group = table.stem, f"{SOURCE}-{video or table.stem}"
        fold = "test" if video and video >= FIRST_TEST_VIDEO else None
        for i in _thinned(places, frames, per_video):
            number, row, labels = frames[i]
            name = files.get(number) or f"frame_{number:06d}.PNG"
            samples.append(
                Sample(
                    *(folder / name, f"{stem}/{name}", labels[0], group),
                    source=SOURCE,
                    fold=fold,
                    other_labels=labels[1:],
                    video=stem,
                    frame=i,
                    row=row,
                )
            )
    if listed and not present:
        refuse_archives(still_packed(path) if path.is_dir() else [])
        raise InputError(
            f"{path}: found none of Galar's frames, such as {tables[0].stem}/frame_000100.PNG. "
            "Unpack their archives beside the folder of labels."
        )
    if present < listed:
        log.warning(f"{path}: using the {present:,} of {listed:,} frames that are there.")
    if len(samples) < present:
        log.warning(
            f"{path}: thinned from {present:,} frames to {len(samples):,}, at most {per_video:,} "
            "of a video with the same labels. --per-video changes that."
        )
    return samples


def _tables(folder: Path) -> list[Path]:
    """The numbered tables in a folder or its folders of labels, the corrected ones first."""
    held = entries(folder)
    tables = [p for p in held if p.suffix.lower() == ".csv" and VIDEO.fullmatch(p.stem)]
    inner = [p for p in held if "label" in p.name.lower() and p.is_dir() and not p.is_symlink()]
    inner.sort(key=lambda p: "updated" not in p.name.lower())
    return tables or next(filter(None, map(_tables, inner)), [])


def _video_folders(table: Path) -> dict[int | None, Path]:
    """By video, from the nearest folder above the table that holds any."""

    def below(folder: Path, depth: int) -> Iterator[tuple[int, Path]]:
        for path in filter(Path.is_dir, entries(folder)):
            if match := VIDEO.fullmatch(path.name):
                yield int(match[1]), path
            elif depth and re.search("frames|images", path.name.lower()):
                yield from below(path, depth - 1)

    for folder in table.absolute().parents:
        found: dict[int | None, Path] = dict(below(folder, 2))
        if found or "label" not in folder.name.lower():
            break
    return found


def _frames(table: Path, rows: Sequence[Row], own_classes: bool) -> list[GalarFrame]:
    columns = [name for name in LABELS if name in rows[0].cells]
    labels: dict[tuple[str, ...], tuple[str, ...]] = {}  # by a row's cells: few differ
    first: dict[int, GalarFrame] = {}
    faults: list[Fault] = []
    for row in rows:
        cells = tuple(map(row.cells.__getitem__, columns))
        if cells not in labels and set(cells) <= MARKS.keys():
            shown = [name for name, cell in zip(columns, cells, strict=True) if MARKS[cell]]
            labels[cells] = ranked(shown if own_classes else [LABELS[name] for name in shown])
        if row.fault:
            faults.append((row.number, row.fault))
        elif not (number := FRAME_NUMBER.fullmatch(row.cells["frame"])):
            faults.append((row.number, "the frame must be a whole number. Correct it."))
        elif cells not in labels:
            column = next(name for name in columns if row.cells[name] not in MARKS)
            faults.append((row.number, f"`{column}` must be 0 or 1. Correct it."))
        else:
            frame = GalarFrame(int(number[1]), row.number, labels[cells])
            if (other := first.setdefault(frame.number, frame)).labels != frame.labels:
                faults.append((row.number, f"row {other.row} labels this frame too. Keep one."))
    refuse_faults(table, faults)
    return sorted(first.values())


def _thinned(places: list[int], frames: Sequence[GalarFrame], most: int) -> list[int]:
    """Evenly spaced among the frames with the same labels, so that a rare lesion keeps them all."""
    alike = defaultdict(list)
    for place in places:
        alike[frames[place].labels].append(place)
    kept = []
    for same in alike.values():
        count = min(most or len(same), len(same))
        kept += [same[i * len(same) // count] for i in range(count)]
    return sorted(kept)
