"""Whether a scan may write to a folder, and where it starts."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from capsight.errors import InputError
from capsight.frames.source import Source
from capsight.models.model import Model
from capsight.study import folder as layout
from capsight.study.folder import Study, lock
from capsight.study.record import RECORD_FILE, Record
from capsight.study.results import write_findings

VERDICT_FILES = (layout.FRAMES_FILE, layout.FINDINGS_FILE, layout.TOP_FINDINGS_FILE)
VERDICT_FOLDERS = (layout.SCAN_FOLDER, layout.MASKS_FOLDER)


@contextmanager
def admitted(
    out: Path, source: Source, model: Model, masks: bool, capture_fps: float | None, rescan: bool
) -> Iterator[Study]:
    """The study, locked, and emptied of verdicts if the scan starts from the first frame."""
    fresh = not out.exists()
    if not (fresh or (out / RECORD_FILE).exists() or (out.is_dir() and not _visible_files(out))):
        raise InputError(f"{out} already exists, and is not a study. Choose a new folder.")
    fingerprint = source.fingerprint()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with lock(out):
            old = Record.read(out) if (out / RECORD_FILE).exists() else None
            new = Record(
                input=str(source.path.resolve()),
                kind=source.kind,
                input_fingerprint=fingerprint,
                model_fingerprint=model.fingerprint,
                diseases=list(model.diseases),
                card=model.card,
                masks=masks,
                capture_fps=capture_fps or (old.capture_fps if old else None),
            )
            if old and _carries_on(out, old, new, rescan):
                study = Study(out, old)
                if new.capture_fps != old.capture_fps:
                    (out / layout.FRAMES_FILE).unlink(missing_ok=True)
                study.update(input=new.input, capture_fps=new.capture_fps)
            else:
                study = Study(out, new)
                _start(study, model)
            for scratch in out.glob(".partial-*"):
                scratch.unlink()
            yield study
    finally:
        if fresh and not _visible_files(out):
            with suppress(OSError):
                (out / layout.LOCK_FILE).unlink(missing_ok=True)
                out.rmdir()


def discard(study: Study) -> None:
    """Take back a scan that judged nothing. A reader's work keeps its study."""
    own = {RECORD_FILE, *VERDICT_FILES, *VERDICT_FOLDERS}
    if own.issuperset(_visible_files(study.path)):
        _remove_verdicts(study.path)
        (study.path / RECORD_FILE).unlink()


def _carries_on(out: Path, old: Record, new: Record, rescan: bool) -> bool:
    if old.input_fingerprint != new.input_fingerprint:
        cause = "has changed since" if old.input == new.input else "is not the recording that"
        raise InputError(f"{new.input} {cause} {out} was scanned from. Choose a new folder.")
    if old.model_fingerprint != new.model_fingerprint:
        difference = "was scanned with another model"
    elif new.masks and not old.masks:
        difference = "was scanned without --masks"
    else:
        # An interrupted rescan resumes too, unless its rows are what needs replacing.
        return old.frames > 0 and not (rescan and (old.finished or not _whole(Study(out, old))))
    if not rescan and old.frames:
        raise InputError(
            f"{out} {difference}. Add --rescan to replace its verdicts and keep its decisions."
        )
    return False


def _whole(study: Study) -> bool:
    with suppress(InputError):
        return sum(1 for _ in study.rows()) == len(study.sketches())
    return False


def _start(study: Study, model: Model) -> None:
    """The record goes first: until it counts a frame, every start comes through here again."""
    study.record.write(study.path)
    _remove_verdicts(study.path)
    write_findings(study, [])
    model.save(study.path / layout.MODEL_FILE)
    if study.record.masks:
        (study.path / layout.MASKS_FOLDER).mkdir()


def _remove_verdicts(folder: Path) -> None:
    for name in VERDICT_FILES:
        (folder / name).unlink(missing_ok=True)
    for name in VERDICT_FOLDERS:
        with suppress(FileNotFoundError):
            shutil.rmtree(folder / name)


def _visible_files(folder: Path) -> list[str]:
    return [path.name for path in folder.iterdir() if not path.name.startswith(".")]
