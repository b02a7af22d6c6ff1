"""capsight report"""

from pathlib import Path
from typing import Annotated

from typer import Option

from capsight.cli.console import say
from capsight.cli.options import Force, StudyFolder


def report(
    study: StudyFolder,
    out: Annotated[Path, Option(help="A .pdf, .html or .dcm file.")],
    details: Annotated[
        bool,
        Option("--details", help="Add the patient's details, file names and burned-in text."),
    ] = False,
    force: Force = False,
) -> None:
    """Write a study's report."""
    from capsight.reports.formats import write_report

    for warning in write_report(study, out, details=details, force=force):
        say(warning)
    print(out)
