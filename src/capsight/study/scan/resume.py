"""Whether a scan may write to a folder, and where it starts.

Each scan of a study has a folder of its own, and `study.json` names the one that counts. So a
rescan or a migration leaves the study as it was until it replaces that one file.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from capsight.errors import InputError
from capsight.files import remove, sync
from capsight.frames.images.jpeg import is_sound_jpeg
from capsight.models.model import Model
from capsight.study import folder as layout
from capsight.study.folder import Study, lock
from capsight.study.reading import journal
from capsight.study.reading.pictures import KEPT_FOLDER
from capsight.study.record import RECORD_FILE, Record
from capsight.study.scan.checkpoint import ColumnWriter
from capsight.study.scan.columns import SOURCE
from capsight.study.scan.results import write_findings

SCAN_FILES = (
    *(layout.FRAMES_FILE, layout.FINDINGS_FILE, layout.FINDINGS_TABLE, layout.TOP_FINDINGS_FILE),
    *(layout.SCANS_FOLDER, layout.MASKS_FOLDER),
)
END_OF_JPEG = b"\xff\xd9"
MIGRATED_AT_ONCE = 4096  # frames


@contextmanager
def resumed(out: Path, wanted: Record, model: Model | None, rescan: bool) -> Iterator[Study]:
    """The study, locked, with the scan to go on with. One that stores no frame is taken back."""
    fresh = not out.exists()
    if not (fresh or (out / RECORD_FILE).exists() or (out.is_dir() and not _visible_files(out))):
        raise InputError(f"{out} already exists, and is not a study. Choose a new folder.")
    out.mkdir(parents=True, exist_ok=True)
    try:
        with lock(out):
            study = _chosen(out, wanted, rescan)
            try:
                if not study.record.frames:
                    _start(study, model)
                elif not study.record.finished:
                    study = _mended(study, wanted)
                yield study
            finally:
                if not study.record.frames:
                    _discard(study)
    finally:
        if fresh and not _visible_files(out):
            with suppress(OSError):
                (out / layout.LOCK_FILE).unlink(missing_ok=True)
                out.rmdir()


def _chosen(out: Path, wanted: Record, rescan: bool) -> Study:
    if not (out / RECORD_FILE).exists():
        return Study(out, wanted)
    study = Study.open(out)
    old = study.record
    wanted = replace(
        wanted,
        capture_fps=wanted.capture_fps or old.capture_fps,
        crop=wanted.crop or old.crop,
        scan=old.scan + 1,
    )
    # Decisions hold for the frames and the part of the screen that they were made on.
    unread = not (out / KEPT_FOLDER).exists()
    renumbered = old.changed and not (out / journal.FILE_NAME).exists()
    begins_again = renumbered or (unread and not old.finished and old.crop != wanted.crop)
    if old.input_fingerprint != wanted.input_fingerprint:
        cause = "has changed since" if old.input == wanted.input else "is not the recording that"
        if old.input != wanted.input or not renumbered:
            raise InputError(f"{wanted.input} {cause} {out} was scanned from. Choose a new folder.")
    if old.crop != wanted.crop and not unread:
        raise InputError(
            f"{out} has decisions that were made with another --crop. Choose a new folder."
        )
    if begins_again or not old.frames:
        return Study(out, wanted)
    difference = _difference(old, wanted)
    if difference and not rescan:
        raise InputError(
            f"{out} {difference}. Add --rescan to replace its predictions and keep its decisions."
        )
    if difference or (rescan and (study.saved_analysis() or not _whole(study))):
        _check_writable(out / layout.FRAMES_FILE)
        _check_writable(out / layout.FINDINGS_TABLE)
        study = Study(out, wanted, staged=True)
        with suppress(InputError):  # An interrupted rescan resumes too.
            begun = Study(out, Record.read(study.scan_folder), staged=True)
            study = begun if _whole(begun) and not _difference(begun.record, wanted) else study
    elif wanted.capture_fps != old.capture_fps:
        (out / layout.FRAMES_FILE).unlink(missing_ok=True)
    study.update(input=wanted.input, capture_fps=wanted.capture_fps)
    return study


def _check_writable(table: Path) -> None:
    """A spreadsheet on Windows holds its file, which a rescan would find out only at its end."""
    try:
        with suppress(FileNotFoundError):
            table.open("r+b").close()
    except PermissionError:
        raise InputError(f"{table} is read-only, or open in another program. Close it.") from None


def _difference(old: Record, new: Record) -> str | None:
    if old.model_fingerprint != new.model_fingerprint:
        return "was scanned with another model, or other scores"
    if old.crop != new.crop:
        return "was scanned with another --crop"
    if old.changed:
        return "was scanned while its recording changed"
    return "was scanned without --masks" if new.masks and not old.masks else None


def _whole(study: Study) -> bool:
    with suppress(InputError):
        return all(
            len(study.column(name)) for name in (SOURCE, "descriptor", *study.record.columns)
        )
    return False


def _start(study: Study, model: Model | None) -> None:
    """The record goes first: until it counts a frame, every start comes through here again."""
    remove(study.scan_folder)
    study.record.write(study.home)
    if not study.staged:
        for name in SCAN_FILES:
            remove(study.path / name)
        write_findings(study, study.analysis())
    study.scan_folder.mkdir(parents=True, exist_ok=True)
    if model:
        model.save(study.scan_folder / layout.MODEL_FILE)
    if study.record.masks:
        (study.home / layout.MASKS_FOLDER).mkdir()


def drop_unsaved(study: Study) -> None:
    """Pictures and masks past the last row may be from a part of a video that is unverified."""
    for path in (
        *study.scan_folder.glob("*.jpg"),
        *study.home.glob(f"{layout.MASKS_FOLDER}/*.png"),
    ):
        if path.stem.isdecimal() and int(path.stem) >= study.record.frames:
            path.unlink()


def _mended(study: Study, wanted: Record) -> Study:
    """Pictures are synced only when a scan ends, so a power cut may have torn some."""
    for picture in study.scan_folder.glob("*.jpg"):
        content = picture.read_bytes()
        if not (content.endswith(END_OF_JPEG) and is_sound_jpeg(content)):
            picture.unlink()
    return study if study.record.scan else _migrated(study, wanted.depth)


def _migrated(old: Study, depth: int) -> Study:
    """An unfinished scan of format 1, copied into columns."""
    new = Study(old.path, replace(old.record, scan=1, depth=depth, frames=0), staged=True)
    remove(new.scan_folder)
    new.scan_folder.mkdir()
    for file in (old.scan_folder / layout.MODEL_FILE, *old.scan_folder.glob("*.jpg")):
        shutil.copy(file, new.scan_folder)
    sync(new.scan_folder / layout.MODEL_FILE)
    with ColumnWriter(new) as writer:
        for start in range(0, old.record.frames, MIGRATED_AT_ONCE):
            part = slice(start, start + MIGRATED_AT_ONCE)
            names, seen = old.column(SOURCE)[part], old.column("descriptor")[part]
            rows = np.zeros(len(names), writer.row_type)
            for name in set(rows.dtype.names or ()) - {"descriptor"}:
                rows[name] = old.column(name)[part]
            for name in ("codes", "shape", "box", "step"):
                rows["descriptor"][name] = seen[name]
            features = seen["features"][..., :depth]
            rows["descriptor"]["features"][..., : features.shape[-1]] = features
            writer.append(names, rows, {})
        writer.checkpoint()
    new.record.write(old.path)
    return Study(old.path, new.record)


def _discard(study: Study) -> None:
    """A reader's work keeps its study."""
    with suppress(OSError):
        if study.staged:
            remove(study.scan_folder)
        elif {RECORD_FILE, *SCAN_FILES}.issuperset(_visible_files(study.path)):
            for name in (*SCAN_FILES, RECORD_FILE):
                remove(study.path / name)


def _visible_files(folder: Path) -> list[str]:
    return [path.name for path in folder.iterdir() if not path.name.startswith(".")]
