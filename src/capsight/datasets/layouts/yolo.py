"""YOLO folders: for each frame, a text file of its boxes or polygons."""

import logging
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from capsight.datasets.layouts import galar, kvasir_capsule, see_ai
from capsight.datasets.layouts.yolo_description import (
    FOLDS,
    YAML_SUFFIXES,
    YoloDescription,
    from_names_file,
    from_yaml,
)
from capsight.datasets.locating import child, entries, folded, video_of
from capsight.datasets.sample import Sample
from capsight.datasets.yolo_labels import labelled
from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.labels import LANDMARKS_AND_VIEWS, SYNONYMS, is_healthy, letters, plain

log = logging.getLogger(__name__)

# By `letters`. YOLO folders are mostly made from the published sets, and keep their names.
LABELS = {
    **{letters(name): label for name, label in (galar.LABELS | see_ai.LABELS).items()},
    **kvasir_capsule.SPELLED_LABELS,
    **SYNONYMS,
    **dict.fromkeys(LANDMARKS_AND_VIEWS, NORMAL),
}
IMAGE_FOLDERS = ("images", "jpegimages")
NOT_LABELS = re.compile(rf"classes|readme.*|{'|'.join(FOLDS)}")  # other text files, by their stems
ROBOFLOW = re.compile(r"(.+?)(_(jpe?g|png|bmp))?\.rf\.\w+", re.IGNORECASE)  # NAME_jpg.rf.HASH


def from_folder(root: Path, own_classes: bool) -> list[Sample]:
    if child(root, NORMAL):  # a folder for each class, which may hold YOLO boxes too
        return []
    files = [path for path in entries(root) if path.suffix.lower() in YAML_SUFFIXES]
    files = [path for path in files if path.stem.lower() == "data"] or files
    described = {path.name: description for path in files if (description := from_yaml(path))}
    if len(described) > 1:
        raise InputError(f"{root} holds several sets ({', '.join(described)}). Name one's file.")
    if description := next(iter(described.values()), None) or from_names_file(root):
        return _samples(root, description, own_classes)
    if child(root, "images") and child(root, "labels"):
        raise InputError(
            f"{root} looks like a YOLO folder, but does not name its classes. Add its data.yaml, "
            "or a classes.txt with one name on each line."
        )
    return []


def from_file(path: Path, own_classes: bool) -> list[Sample]:
    if not (description := from_yaml(path)):
        raise InputError(f"{path} has no `names`. Name the data.yaml of a YOLO folder.")
    if not (samples := _samples(path.parent, description, own_classes)):
        raise InputError(f"{path}: found no frames with label files. Put it in their folder.")
    return samples


def _samples(root: Path, description: YoloDescription, own_classes: bool) -> list[Sample]:
    known, given = {} if own_classes else LABELS, description.names
    names = {
        number: NORMAL
        if is_healthy(name, given.values())
        else known.get(letters(name), plain(name))
        for number, name in given.items()
    }
    files = _label_files(root, list(description.folds))
    samples = []
    for path, file in files.items():
        name = path.relative_to(root) if path.is_relative_to(root) else path
        samples.append(
            Sample(path, name.as_posix(), NORMAL, mask=file, fold=description.folds[path])
        )
    return labelled(_grouped(root, samples), names)


def _label_files(root: Path, frames: list[Path]) -> Mapping[Path, Path | None]:
    """By frame. One with no file is YOLO's background, unless that may be by mistake."""
    folders = {folder: _texts(folder) for folder in {frame.parent for frame in frames}}
    files = {frame: folders[frame.parent].get(folded(frame.stem)) for frame in frames}
    in_use = {frame.parent for frame, file in files.items() if file}
    for folder in sorted(folders.keys() - in_use) if in_use else ():
        log.warning(f"{folder} is left out: none of its frames has a label file.")
    files = {frame: file for frame, file in files.items() if frame.parent in in_use}
    bare = [frame for frame, file in files.items() if not file]
    for folder, frame in {frame.parent: frame for frame in bare}.items():
        stems = {folded(path.stem) for path in folder.iterdir() if path.suffix.lower() != ".txt"}
        if spare := [file for stem, file in folders[folder].items() if stem not in stems]:
            raise InputError(
                f"{frame} has no label file, and {spare[0]} has no frame. Give each label file "
                "its frame's name, or delete it."
            )
    if bare:
        log.warning(f"{root}: {len(bare):,} frames have no label file, and are taken as normal.")
    return files


def _texts(folder: Path) -> dict[str, Path]:
    """By stem: the label files beside a folder's frames, and those in its twin below labels/."""
    places = [folder]
    images = next((p for p in (folder, *folder.parents) if p.name.lower() in IMAGE_FOLDERS), None)
    if images and images.is_dir() and (labels := child(images.parent, "labels")):
        places.append(labels / folder.relative_to(images))
    return {
        stem: path
        for place in filter(Path.is_dir, places)
        for path in place.glob("[!.]*.[tT][xX][tT]")
        if not NOT_LABELS.fullmatch(stem := folded(path.stem))
    }


def _grouped(root: Path, samples: list[Sample]) -> list[Sample]:
    """By video where names say it. Otherwise, Roboflow's copies of one frame stay together."""
    originals = [m[1] if (m := ROBOFLOW.fullmatch(s.path.stem)) else None for s in samples]
    copied = {name for name, count in Counter(originals).items() if name and count > 1}
    groups = [
        video_of(Path(name or sample.path.name)) or (name if name in copied else None)
        for sample, name in zip(samples, originals, strict=True)
    ]
    if copied.intersection(groups):
        log.warning(f"{root}: a group is the copies of one frame. The set names no patients.")
    return [replace(sample, group=group) for sample, group in zip(samples, groups, strict=True)]
