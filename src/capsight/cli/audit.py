"""`capsight audit`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from capsight.cli import options
from capsight.cli.console import DONE_IN_PART, say, showing_progress
from capsight.errors import InputError
from capsight.files import refuse_existing


def audit(
    datasets: options.Datasets,
    as_json: options.Json = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a CSV table with the proposed groups.")
    ] = None,
    workers: options.Workers = None,
    force: options.Force = False,
) -> None:
    """Find duplicates, leaks between splits, and shortcuts in datasets."""
    from capsight.evaluation.audit import checks, text

    if out:
        if out.suffix.lower() != ".csv":
            raise InputError(f"{out}: the table is written as CSV. End its name in .csv.")
        refuse_existing(out, force)
    with showing_progress() as progress:
        found = checks.audit(datasets, out=out, workers=workers, progress=progress)
    print(json.dumps(found, indent=1) if as_json else text.as_text(found))
    if found["damaged"]:
        say(f"Damaged frames were left unchecked, such as {found['damaged'][0]}.")
        raise Exit(DONE_IN_PART)
