"""A folder for each class, with any masks or boxes beside its frames."""

import re
from dataclasses import replace
from pathlib import Path

from capsight.datasets.locating import entries, files_below, video_of
from capsight.datasets.masks import BOX_READERS
from capsight.datasets.sample import Sample
from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.labels import letters, plain

PATIENT = re.compile(r"(patient|pat|pt|case|subject|study|exam|video|id)?\d+")  # by `letters`
MASK_FOLDERS = ("masks", "mask", "annotations", "annotation")
BOX_FOLDERS = ("boundingboxes", "boxes", "labels")
SPLIT_FOLDERS = {"train", "training", "val", "valid", "validation", "test", "testing"}


def class_frames(
    root: Path, folder: Path, label: str, source: str | None = None, fold: str | None = None
) -> list[Sample]:
    """The frames below a class's folder, with the masks or boxes that lie beside them."""
    marks = [p for p in entries(folder) if letters(p.name) in (*MASK_FOLDERS, *BOX_FOLDERS)]
    masks: dict[tuple[Path, str], Path] = {}
    for place in sorted(marks, key=lambda p: letters(p.name) in BOX_FOLDERS):
        if letters(place.name) in MASK_FOLDERS:
            for path in files_below(place):
                masks.setdefault((path.parent.relative_to(place), _key(path)), path)
        for suffix in BOX_READERS:
            for path in files_below(place, [suffix]):
                if path.parent.name != "TXT":  # WCEBleedGen's third form, in pixels
                    masks.setdefault((Path(), _key(path)), path)
    samples = []
    for path in files_below(folder):
        parts = path.relative_to(folder).parts[:-1]
        if {letters(part) for part in parts} & {*MASK_FOLDERS, *BOX_FOLDERS}:
            continue
        inner = parts[1:] if parts and parts[0].lower() in ("images", "imgs") else parts
        mask = None if label == NORMAL else masks.get((Path(*inner), _key(path)))
        group = video_of(path) or (inner[0] if inner else None)
        samples.append(Sample(path, path.relative_to(root).as_posix(), label, group, mask))
    return [replace(sample, source=source, fold=fold) for sample in samples]


def _key(path: Path) -> str:
    """What a frame's name shares with its mask's: `img- (7).png` goes with `ann- (7).png`."""
    return re.sub(r"^(img|ann)-|[_-]mask$", "", path.stem.lower())


def from_folder(root: Path, own_classes: bool) -> list[Sample]:
    folders = [p for p in entries(root) if p.is_dir() and files_below(p)]
    names = {letters(folder.name) for folder in folders}
    if names & {*SPLIT_FOLDERS, *MASK_FOLDERS, "images", "imgs"}:
        raise InputError(
            f"{root} holds the folders {', '.join(p.name for p in folders)}, which are not all "
            "classes. Name a folder that has one folder per class, or a table."
        )
    samples = [s for folder in folders for s in class_frames(root, folder, plain(folder.name))]
    numbered = [name for name in names if re.search(r"\d", name)]
    if (
        any(map(PATIENT.fullmatch, names))
        or (NORMAL not in names and 2 * len(numbered) > len(names))
        or (NORMAL not in names and NORMAL in {plain(s.group or "") for s in samples})
    ):
        raise InputError(
            f"{root}: its folders ({', '.join(p.name for p in folders[:5])}) look like patients, "
            "not classes. Sort the frames as CLASS/PATIENT/, or list them in a table with the "
            "columns `path`, `label` and `group`."
        )
    return samples
