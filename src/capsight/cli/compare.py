"""`capsight compare`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from capsight.cli import options
from capsight.cli.console import DONE_IN_PART, say


def compare(
    results: Annotated[
        list[Path],
        Argument(
            metavar="RESULTS...",
            help="Folders made by evaluate; or, with --truth, tables of predictions or folders of "
            "studies. One for each model.",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="A folder for the tables and the report.")],
    truth: Annotated[
        Path | None, Option(metavar="TABLE", help="As for score. [default: the results' own]")
    ] = None,
    own_classes: options.OwnClasses = False,
    as_json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Put several models' results on the same data side by side."""
    from capsight.evaluation.comparison import comparing, report

    metrics = comparing.compare(
        results, out, truth=truth, own_classes=own_classes, force=force
    ).metrics
    text = f"{report.as_text(metrics)}\n\nThe report is {out / 'report.html'}"
    print(json.dumps(metrics, indent=1) if as_json else text)
    for note in metrics["notes"]:
        say(note)
    if not metrics["complete"]:
        raise Exit(DONE_IN_PART)
