"""Scanning a cohort, on this machine or on a Dask cluster."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from capsight.detector import NORMAL, UNREADABLE
from capsight.errors import InputError, explain
from capsight.files import write_csv
from capsight.frames.recordings import recordings_in
from capsight.frames.source import Crop
from capsight.models.file import load_model
from capsight.progress import Progress, silent
from capsight.study.record import Record
from capsight.study.scanning import scan
from capsight.study.summary import warnings

SUMMARY_FILE = "summary.csv"
COMPLETE, INCOMPLETE, FAILED = "complete", "incomplete", "failed"
CONNECT_S = 15


@dataclass(frozen=True)
class ScanOptions:
    model: Path | None = None
    masks: bool = False
    workers: int | None = None
    capture_fps: float | None = None
    rescan: bool = False
    crop: Crop | None = None


@dataclass(frozen=True)
class BatchResult:
    input: Path
    study: Path
    status: str
    message: str
    frames: int | None = None
    findings: int | None = None
    top_label: str | None = None
    top_score: float | None = None
    counts: dict[str, int] = field(default_factory=dict)


def scan_cohort(
    inputs: Sequence[Path],
    out: Path,
    options: ScanOptions,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> list[BatchResult]:
    """One study in `out` for each recording, and a table of them all."""
    labels = (*load_model(options.model).diseases, NORMAL, UNREADABLE)
    options = replace(options, model=options.model and options.model.resolve())
    summary = out / SUMMARY_FILE
    header = ["input", "study", "status", "frames", "findings", "top_label", "top_score"]
    if summary.exists() and not summary.read_bytes().startswith(",".join(header).encode()):
        raise InputError(f"{summary} is not as a batch left it. Move it, or choose a new folder.")
    recordings, unlisted = _recordings(inputs)
    folders = _study_folders(recordings, out.resolve())
    jobs = {path: folder for path, folder in folders.items() if path not in unlisted}
    if scheduler:
        running = _on_cluster(jobs, options, scheduler)
    else:
        running = (scan_one(*job, options, progress) for job in jobs.items())
    done = {path: BatchResult(path, folders[path], FAILED, why) for path, why in unlisted.items()}
    for result in running:
        done[result.input] = result
        progress("Studies", len(done), len(folders))
    results = [done[recording] for recording in folders]
    rows = [
        [
            *(str(result.input), result.study.name),
            *(getattr(result, column) for column in header[2:]),
            *map(result.counts.get, labels),
            result.message,
        ]
        for result in results
    ]
    write_csv(summary, [*header, *(f"frames_{label}" for label in labels), "message"], rows)
    return results


def scan_one(
    recording: Path, out: Path, options: ScanOptions, progress: Progress = silent
) -> BatchResult:
    try:
        study = scan(
            recording,
            out,
            options.model,
            masks=options.masks,
            workers=options.workers,
            capture_fps=options.capture_fps,
            rescan=options.rescan,
            crop=options.crop,
            progress=lambda _, done, total: progress(out.name, done, total),
        )
        findings = study.findings()
        return BatchResult(
            *(recording, out, COMPLETE if study.complete else INCOMPLETE),
            message=" ".join(warnings(study)),
            frames=study.record.frames,
            findings=len(findings),
            top_label=findings[0].label if findings else None,
            top_score=findings[0].score if findings else None,
            counts=study.table().label_counts(),
        )
    except Exception as error:  # Whatever one recording does, the others are still scanned.
        return BatchResult(recording, out, FAILED, explain(error))


def _on_cluster(
    jobs: dict[Path, Path], options: ScanOptions, scheduler: str
) -> Iterator[BatchResult]:
    """If a worker dies, Dask gives its study to another, and the scan resumes there."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    options = replace(options, workers=options.workers or 1)  # Dask runs one study on each thread.
    with client:
        futures = {client.submit(scan_one, *job, options, pure=False): job for job in jobs.items()}
        for future in as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except Exception as error:
                yield BatchResult(*futures[future], FAILED, explain(error))


def _recordings(inputs: Sequence[Path]) -> tuple[list[Path], dict[Path, str]]:
    """Each once, and why any of them is a folder whose recordings cannot be told apart."""
    found, unlisted = [], {}
    for path in inputs:
        try:
            found += recordings_in(path)
        except InputError as error:
            found.append(path)
            unlisted[path.resolve()] = str(error)
    return list(dict.fromkeys(path.resolve() for path in found)), unlisted


def _study_folders(recordings: Sequence[Path], out: Path) -> dict[Path, Path]:
    """Named after the recording, with a digest of its path where that name is another's."""
    folders, taken = {}, {SUMMARY_FILE}
    for recording in recordings:
        name = recording.name if recording.is_dir() else recording.stem
        marked = f"{name}-{hashlib.sha256(os.fsencode(recording)).hexdigest()[:8]}"
        owner = recording
        with suppress(InputError):
            owner = Path(Record.read(out / name).input)
        anothers = name.casefold() in taken or (owner != recording and owner.exists())
        name = marked if anothers or (out / marked).exists() else name
        taken.add(name.casefold())
        folders[recording] = out / name
    return folders
