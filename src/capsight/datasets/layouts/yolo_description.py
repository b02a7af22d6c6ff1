"""What a YOLO folder says of itself: its classes' names, and the frames of each split."""

import logging
import os
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import yaml

from capsight.datasets.label_table import NOTHING
from capsight.datasets.locating import Locator, entries, files_below
from capsight.errors import InputError
from capsight.labels import plain

log = logging.getLogger(__name__)

YAML_SUFFIXES = (".yaml", ".yml")
LARGEST_YAML = 2**20  # bytes
# By a split's name. What is only trained on has no fold.
FOLDS = {
    **dict.fromkeys(("train", "training")),
    **dict.fromkeys(("val", "valid", "validation"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
INNER_FOLDERS = {"images", "labels", "data", "obj", "obj_train_data", *FOLDS}


class YoloDescription(NamedTuple):
    names: dict[int, str]
    folds: dict[Path, str | None]  # by frame


def from_yaml(path: Path) -> YoloDescription | None:
    """Nothing, if it names no classes. Only its names and splits are used, never its `download`."""
    if path.stat().st_size > LARGEST_YAML:
        return None
    try:
        # This loader makes text of every value, and builds no object.
        content = yaml.load(_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML. Correct it: {error}") from None
    if not isinstance(content, dict) or "names" not in content:
        return None
    names = content["names"]
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if not isinstance(names, dict) or not all(
        number.isdecimal() and isinstance(name, str) for number, name in names.items()
    ):
        raise InputError(f"{path}: `names` must list the classes, as in [ulcer, polyp].")
    base = next(iter(_places(path, content, "path")), "")
    splits = [(key, place) for key in FOLDS for place in _places(path, content, key)]
    folds = _folds(path.parent, base, splits)
    return YoloDescription({int(number): name for number, name in names.items()}, folds)


def from_names_file(root: Path) -> YoloDescription | None:
    """Darknet's form: a file of names, and perhaps a list of frames for each split."""
    if not (file := _names_file(root, 2)):
        return None
    lists = [p for p in entries(root) if p.suffix == ".txt" and p.stem.lower() in FOLDS]
    splits = [(split, p.name) for split in FOLDS for p in lists if p.stem.lower() == split]
    names = dict(enumerate(_text(file).strip().splitlines()))
    return YoloDescription(names, _folds(root, "", splits))


def _names_file(folder: Path, depth: int) -> Path | None:
    held = {name.lower(): name for name in sorted(os.listdir(folder))}  # noqa: PTH208 - many
    for key, name in held.items():
        if key in ("classes.txt", "_darknet.labels") or key.endswith(".names"):
            return folder / name
    inner = [folder / name for key, name in held.items() if key in INNER_FOLDERS and depth]
    return next(filter(None, (_names_file(p, depth - 1) for p in inner if p.is_dir())), None)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _places(path: Path, content: dict[str, Any], key: str) -> list[str]:
    places = value if isinstance(value := content.get(key, []), list) else [value]
    if not all(isinstance(place, str) for place in places):
        raise InputError(f"{path}: `{key}` must be a path, or a list of paths.")
    return [place for place in places if plain(place) not in (*NOTHING, "~")]


def _folds(root: Path, base: str, splits: list[tuple[str, str]]) -> dict[Path, str | None]:
    """Without splits, every frame below the root, in the split that its folders name."""
    if not splits:
        return {
            frame: next((FOLDS[p] for p in map(str.lower, folders) if p in FOLDS), None)
            for frame in files_below(root)
            for folders in [frame.relative_to(root).parts[:-1]]
        }
    locate = Locator(root)
    folds: dict[Path, str | None] = {}
    for split, written in splits:
        if not (place := _found(locate, PureWindowsPath(base, written))):
            log.warning(f"{root}: the {split} split, {written}, is not there, and is left out.")
            continue
        for frame in files_below(place) if place.is_dir() else _listed(place, locate):
            folds.setdefault(frame, FOLDS[split])  # A frame that is trained on is never tested.
    return folds


def _listed(file: Path, locate: Locator) -> list[Path]:
    lines, beside = filter(None, map(str.strip, _text(file).splitlines())), Locator(file.parent)
    frames = []
    for line in lines:
        written = PureWindowsPath(line)
        frames.append(_found(beside, written) or _found(locate, written) or file.parent / line)
    return frames


def _found(locate: Locator, written: PureWindowsPath) -> Path | None:
    """The path, or else the longest end of it that lies in the folder, since sets get moved.

    Roboflow writes ../train for what lies beside its YAML file.
    """
    parts = written.parts
    ends = [Path(*parts[i:]).as_posix() for i in range(1, len(parts))]
    tried = [*(ends[:1] if parts[:1] == ("..",) else []), written.as_posix(), *ends]
    return next(filter(os.path.exists, map(locate, tried)), None)
