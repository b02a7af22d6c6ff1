"""The main job: every frame of a recording, classified and saved."""

import math
import os
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import numpy as np

from capsight.datasets.digests import without_digests
from capsight.detector import feature_depth
from capsight.errors import InputError
from capsight.frames.source import Crop, Diverged, Frame, Source
from capsight.frames.sources import open_source
from capsight.models.file import EARLIER_STARTERS, load_model
from capsight.models.model import BATCH, BATCH_BYTES, Model
from capsight.parallel import batches, default_workers, parts_in_order
from capsight.progress import Progress, silent
from capsight.study.folder import FRAMES_FILE, MODEL_FILE, Study
from capsight.study.reading.reading import Reading
from capsight.study.record import Record
from capsight.study.scan.batches import scan_batch
from capsight.study.scan.checkpoint import ColumnWriter
from capsight.study.scan.given_scores import GivenScores
from capsight.study.scan.results import write_results
from capsight.study.scan.resume import drop_unsaved, resumed
from capsight.study.table import UNREADABLE_CODE

MOST_UNSURE = 100  # frames, such as a menu's, that a recording of a screen may begin with
AHEAD = 64  # batches of a part, whose rows wait until the parts before it are done


def scan(
    input: str | os.PathLike[str],
    out: str | os.PathLike[str],
    model: Model | str | os.PathLike[str] | None = None,
    *,
    scores: str | os.PathLike[str] | None = None,
    masks: bool = False,
    workers: int | None = None,
    capture_fps: float | None = None,
    rescan: bool = False,
    crop: Crop | None = None,
    progress: Progress = silent,
) -> Study:
    """Scan a recording into the study folder `out`, or finish the scan that was begun there.

    `model` is a model or its file. `scores` is a table of predictions that takes its place.
    """
    if capture_fps is not None and not (math.isfinite(capture_fps) and capture_fps >= 1e-3):
        raise InputError(f"The capture rate must be above 0 frames a second, not {capture_fps}.")
    if scores and (model or masks):
        raise InputError("A table of scores takes the place of a model, and gives no masks.")
    if model is not None and not isinstance(model, Model):
        model = load_model(model)
    with open_source(input, crop) as source:
        predictor = GivenScores(Path(scores), source) if scores else model or _starter(out, rescan)
        model = predictor if isinstance(predictor, Model) else None
        wanted = Record(
            input=str(source.path.resolve()),
            kind=source.kind,
            input_fingerprint=source.fingerprint(),
            model_fingerprint=predictor.fingerprint,
            diseases=list(predictor.diseases),
            card=without_digests(model.card) if model else predictor.card,
            masks=masks,
            capture_fps=capture_fps,
            crop=crop,
            estimated_frames=source.estimated_count,
            scan=1,
            depth=feature_depth(model.detector) if model else 0,
        )
        with resumed(Path(out), wanted, model, rescan) as study:
            source.crop = study.record.crop
            source.expect(np.array(study.column("check")))
            try:
                if not study.record.finished:
                    _scan_the_rest(study, source, predictor, workers or default_workers(), progress)
                    source.expect(np.array(study.column("check")))
            except BaseException:
                if study.record.frames and not study.staged:
                    with suppress(OSError, InputError):  # The first error is the one to tell.
                        write_results(study, source, model, workers)
                raise
            if study.staged:
                with suppress(InputError), Reading(Study.open(out)) as reading:
                    reading.keep_shown(reading.decisions())
            if study.saved_analysis() is None or not (study.path / FRAMES_FILE).exists():
                write_results(study, source, model, workers)
            return study


def _starter(out: str | os.PathLike[str], rescan: bool) -> Model:
    """A study that an earlier starter began goes on with it, so the same command still resumes."""
    with suppress(InputError):
        study = Study.open(out)
        if not rescan and study.record.model_fingerprint in EARLIER_STARTERS:
            return load_model(study.scan_folder / MODEL_FILE)
    return load_model()


def _scan_the_rest(
    study: Study, source: Source, model: Model | GivenScores, workers: int, progress: Progress
) -> None:
    # After one large block is freed, glibc stops handing each frame's memory back to the system.
    np.empty(30 << 20, np.uint8)
    with ColumnWriter(study) as writer:
        try:
            with source.parts(writer.count) as parts:
                _scan_parts(study, source, parts, model, writer, workers, progress)
        except Diverged:
            writer.checkpoint()
            source.expect(np.array(study.column("check")))
            _scan_parts(
                study, source, [source.read(writer.count)], model, writer, workers, progress
            )
        if source.changed():
            study.update(changed=True)
            raise InputError(
                f"{source.path} changed while it was scanned, so frames may have been missed. "
                "When it is complete, the same command scans it again."
            )
        writer.gaps += source.gaps
        if not writer.decoded:
            cause, place = writer.gaps[0].cause if writer.gaps else "it is empty.", str(source.path)
            raise InputError(cause if place in cause else f"{place}: no frame can be read: {cause}")
        writer.checkpoint(finished=True)


def _scan_parts(
    study: Study,
    source: Source,
    parts: Iterable[Iterable[Frame]],
    model: Model | GivenScores,
    writer: ColumnWriter,
    workers: int,
    progress: Progress,
) -> None:
    drop_unsaved(study)
    frame_bytes = 0  # known only once a frame is loaded, so batches are sized by earlier frames
    unsure = int(study.column("unsure").sum())
    readable = int((study.column("code") != UNREADABLE_CODE).sum())
    jobs = (
        batches(part, BATCH, lambda _: (frame_bytes or BATCH_BYTES) / BATCH_BYTES) for part in parts
    )
    with closing(
        parts_in_order(partial(scan_batch, study, model), jobs, workers, AHEAD)
    ) as scanned:
        for batch in scanned:
            unsure += int(batch.rows["unsure"].sum())
            readable += int((batch.rows["code"] != UNREADABLE_CODE).sum())
            if unsure > max(readable, MOST_UNSURE):
                raise _where_is_the_picture(source)
            writer.unscored += batch.unscored
            writer.append(batch.names, batch.rows, batch.damage)
            frame_bytes, total = batch.frame_bytes, source.estimated_count
            progress("Scanning", writer.count, total and max(total, writer.count))
    if unsure > readable:
        raise _where_is_the_picture(source)


def _where_is_the_picture(source: Source) -> InputError:
    return InputError(
        f"{source.path}: it looks like a recorded screen, and capsight cannot tell where the "
        "picture is. Say where, in pixels, with --crop LEFT,TOP,WIDTH,HEIGHT."
    )
