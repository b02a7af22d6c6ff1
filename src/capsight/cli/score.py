"""`capsight score`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from capsight.cli import options
from capsight.cli.console import DONE_IN_PART, say


def score(
    predictions: Annotated[
        list[Path],
        Argument(
            metavar="PREDICTIONS...",
            help="Studies or folders of them; or one table of predictions, such as a "
            "predictions.csv or a Capsule Vision 2024 submission.",
        ),
    ],
    truth: Annotated[
        Path,
        Option(
            metavar="TABLE", help="A table of videos' lesions, a dataset, or finished readings."
        ),
    ],
    own_classes: options.OwnClasses = False,
    as_json: options.Json = False,
) -> None:
    """Measure anybody's predictions against the truth: by frame, by lesion and by patient."""
    from capsight.evaluation import scoring, wording
    from capsight.evaluation.videos.wording import lesions_as_text

    metrics = scoring.score(predictions, truth, own_classes=own_classes).metrics
    if as_json:
        print(json.dumps(metrics, indent=1))
    else:
        print(wording.as_text(metrics))
        if "lesions" in metrics:
            print(f"\n{lesions_as_text(metrics)}")
    for note in metrics["notes"]:
        say(note)
    if not metrics["complete"]:
        raise Exit(DONE_IN_PART)
