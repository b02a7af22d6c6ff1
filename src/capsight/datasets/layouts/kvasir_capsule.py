"""Kvasir-Capsule: metadata.csv, its official splits, or its folders of frames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from capsight.datasets.label_table import COLUMNS, samples_of
from capsight.datasets.layouts.folders import class_frames
from capsight.datasets.locating import VIDEO_AND_NUMBER, child, entries, files_below, video_of
from capsight.datasets.sample import Polygon, Sample, joined
from capsight.datasets.table import Row, read_rows, refuse_faults
from capsight.detector import NORMAL
from capsight.labels import letters, plain

SOURCE = "kvasir-capsule"
# Landmarks and a dirty view are not diseases.
NO_LESION = (NORMAL, "reduced mucosal view", "pylorus", "ileocecal valve", "ampulla of vater")
LABELS = {
    **dict.fromkeys(NO_LESION, NORMAL),
    **dict.fromkeys(("blood - fresh", "blood - hematin"), "bleeding"),
    **{n: n for n in ("angiectasia", "erosion", "erythema", "foreign body", "lymphangiectasia")},
    **{"polyp": "tumor", "ulcer": "ulcer"},
}
# By `letters`. The table, the folders and the splits each name the classes their own way.
SPELLINGS = {letters(name): name for name in LABELS} | {
    "normalcleanmucosa": NORMAL,
    "blood": "blood - fresh",
    "foreignbodies": "foreign body",
    "erythematous": "erythema",
}
FOLDS = {"split_0.csv": "0", "split_1.csv": "1"}


def from_folder(root: Path, own_classes: bool) -> list[Sample]:
    """The frames without their table."""
    images = child(root, "labelled_images") or root
    folders = list(filter(Path.is_dir, entries(images)))
    has_normal = any(letters(folder.name) == "normalcleanmucosa" for folder in folders)
    if not (has_normal or images.name.lower() == "labelled_images"):
        return []
    samples = [s for folder in folders for s in class_frames(root, folder, folder.name)]
    if not (has_normal or all(video_of(s.path) for s in samples)):
        return []
    return _frames(samples, _folds(images.absolute().parent), own_classes)


def from_table(table: Path, rows: Sequence[Row], own_classes: bool) -> list[Sample]:
    """metadata.csv, or one of the official splits."""
    columns = set(rows[0].cells)
    if columns != {"path", "label"} and not {"finding_category", "label"} <= columns:
        return []
    if not all(video_of(Path(n)) and Path(n).name == n for n in (r.cells["path"] for r in rows)):
        return []
    roots = table.parent, table.absolute().parent.parent
    images = next(filter(None, (child(root, "labelled_images") for root in roots)), None)
    found = {path.name: path for path in files_below(images)} if images else {}
    samples, faults = [], []
    for row, sample in zip(rows, samples_of(table, rows), strict=True):
        try:
            boxes = _corners(row)
        except ValueError:
            faults.append((row.number, "the corners x1 to y4 must be eight numbers, or all empty."))
            continue
        path = found.get(sample.name, sample.path)
        samples.append(replace(sample, path=path, boxes=boxes, mask=table if boxes else None))
    refuse_faults(table, faults)
    return _frames(samples, _folds(table.parent), own_classes)


def _corners(row: Row) -> tuple[Polygon, ...]:
    pairs = [(row.cells.get(f"x{i}", ""), row.cells.get(f"y{i}", "")) for i in range(1, 5)]
    if not any(map(any, pairs)):
        return ()
    polygon = tuple((float(x), float(y)) for x, y in pairs)
    if not all(abs(number) < 1e6 for corner in polygon for number in corner):
        raise ValueError
    return (polygon,)


def _folds(folder: Path) -> dict[str, str]:
    """Each frame's official split, by its file's name, if the splits lie in this folder."""
    folder = child(folder, "official_splits") or folder
    return {
        row.cells["path"]: fold
        for name, fold in FOLDS.items()
        if (split := child(folder, name))
        for row in read_rows(split, ["path"], COLUMNS)
    }


def _frames(findings: Sequence[Sample], folds: dict[str, str], own_classes: bool) -> list[Sample]:
    """The set lists a frame once for each finding. A lesion comes before a landmark."""
    names = {n: SPELLINGS.get(letters(n), plain(n)) for n in {s.label for s in findings}}
    frames = defaultdict(list)
    for s in findings:
        name, place = names[s.label], VIDEO_AND_NUMBER.fullmatch(s.path.stem)
        label = name if own_classes else LABELS.get(name, name)
        video, frame = (place[1], int(place[2])) if place else (None, None)
        fold = s.fold or folds.get(s.path.name)
        frames[s.path.name].append(
            replace(s, label=label, source=SOURCE, fold=fold, video=video, frame=frame)
        )
    return [joined(sorted(each, key=lambda s: s.label in NO_LESION)) for each in frames.values()]
