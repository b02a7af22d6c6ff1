"""capsight export"""

from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

from typer import Exit, Option

from capsight.cli.console import DONE_IN_PART, say, showing_progress
from capsight.cli.options import Force, StudyFolders
from capsight.errors import InputError

FORMATS = {
    "dataset": "capsight.export.dataset:export_dataset",
    "capsule-vision": "capsight.export.submission:export_submission",
    "findings": "capsight.export.findings:export_findings",
}


def export(
    studies: StudyFolders,
    out: Annotated[
        Path, Option(help="A .csv; or a folder for a dataset, or .xlsx for a submission.")
    ],
    format: Annotated[str, Option(help=f"One of: {', '.join(FORMATS)}.")] = "dataset",
    force: Force = False,
) -> None:
    """Write readers' decisions as a dataset, the findings as a table, or a challenge's entry."""
    if format not in FORMATS:
        raise InputError(f"{format!r} is not a format. Choose {' or '.join(FORMATS)}.")
    from capsight.study.reading.examples import open_studies

    with showing_progress() as progress:
        exported = resolve_name(FORMATS[format])(open_studies(studies), out, force, progress)
    for remark in exported.remarks:
        say(remark)
    print(exported.path)
    if not exported.complete:
        raise Exit(DONE_IN_PART)
