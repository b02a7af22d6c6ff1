"""The files in a study that people and their programs read."""

from contextlib import suppress
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from capsight.files import remove, write_csv, write_json
from capsight.frames.source import Source
from capsight.models.model import Model
from capsight.study import folder as layout
from capsight.study.findings import Analysis, Finding
from capsight.study.folder import Study
from capsight.study.record import RECORD_FILE
from capsight.study.scan.key_frames import draw_top_findings, keep_key_frames
from capsight.study.summary import warnings


def write_results(study: Study, source: Source, model: Model | None, workers: int | None) -> None:
    """`findings.json` comes last, so a study that it calls complete has all its files."""
    analysis, columns = study.analysis(), study.predictions()
    if study.record.finished:
        keep_key_frames(study, source, analysis.findings)
        _replace_earlier_scans(study)
        remove(study.path / layout.TOP_FINDINGS_FILE)
        if analysis.findings:
            draw_top_findings(study, model, analysis.findings, workers)
    rows = zip(*map(_cells, columns.values()), strict=True)
    write_csv(study.path / layout.FRAMES_FILE, list(columns), rows)
    times = _cells(columns["time_s"])
    write_csv(
        study.path / layout.FINDINGS_TABLE,
        ["rank", *(field.name for field in fields(Finding)), "time_s"],
        (
            (rank, *vars(found).values(), times[found.key_frame])
            for rank, found in enumerate(analysis.findings, 1)
        ),
    )
    write_findings(study, analysis)


def _cells(column: list[str] | NDArray[Any]) -> list[Any]:
    if isinstance(column, list):
        return column
    return np.where(np.isnan(column), None, column.astype(object)).tolist()  # type: ignore[call-overload]


def write_findings(study: Study, analysis: Analysis) -> None:
    content = {
        "complete": study.complete,
        "finished": study.record.finished,
        "frames": study.record.frames,
        "scan": study.record.scan,
        "looked_for": study.diseases,
        "warnings": warnings(study),
        "gaps": [asdict(gap) for gap in study.record.gaps],
        "findings": [vars(finding) for finding in analysis.findings],
        "repeats": analysis.repeats,
    }
    write_json(study.path / layout.FINDINGS_FILE, content)


def _replace_earlier_scans(study: Study) -> None:
    if study.staged:
        study.staged = False
        study.record.write(study.path)
    if not study.record.scan:
        return
    masks = study.scan_folder / layout.MASKS_FOLDER
    if masks.exists() or not study.record.masks:
        remove(study.path / layout.MASKS_FOLDER)
    if masks.exists():
        masks.rename(study.path / layout.MASKS_FOLDER)
    earlier = set(study.scan_folder.parent.iterdir()) - {study.scan_folder}
    for path in (*earlier, study.scan_folder / RECORD_FILE):
        with suppress(OSError):  # Windows keeps a file that a page has open.
            remove(path)
