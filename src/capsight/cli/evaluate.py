"""`capsight evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from capsight.cli import options
from capsight.cli.console import DONE_IN_PART, say, showing_progress
from capsight.settings import Settings


def evaluate(
    datasets: options.Datasets,
    out: Annotated[Path, Option(metavar="DIR", help="A folder for the figures and the report.")],
    model: Annotated[
        Path | None,
        Option(metavar="FILE", help="Test this model, or `starter`, instead of cross-validating."),
    ] = None,
    split: Annotated[
        str, Option(help="group (unseen patients), fold (the table's column), or random.")
    ] = "group",
    folds: Annotated[
        int | None, Option(min=2, max=1000, help="[default: 5 by group, 10 at random]")
    ] = None,
    only_fold: Annotated[
        list[str] | None, Option(metavar="FOLD", help="Test just this fold. May be repeated.")
    ] = None,
    method: options.Method = Settings.method,
    color_space: options.ColorSpace = Settings.color_space,
    pdf: options.Pdf = Settings.pdf,
    bank_size: options.BankSize = Settings.bank_size,
    classes: options.Classes = None,
    own_classes: options.OwnClasses = False,
    leave_out: options.LeaveOut = None,
    per_video: options.PerVideo = None,
    steps: options.Steps = Settings.steps,
    seed: options.Seed = Settings.seed,
    force: options.Force = False,
) -> None:
    """Cross-validate a method on unseen groups, or test a trained model."""
    from capsight.evaluation import evaluating, wording

    with showing_progress() as progress:
        metrics = evaluating.evaluate(
            datasets,
            out,
            model=model,
            split=split,
            folds=folds,
            only_fold=only_fold,
            method=method,
            color_space=color_space,
            pdf=pdf,
            bank_size=bank_size,
            classes=classes,
            own_classes=own_classes,
            leave_out=leave_out,
            per_video=per_video,
            steps=steps,
            seed=seed,
            force=force,
            progress=progress,
        ).metrics
    print(f"{wording.title(metrics)}. {wording.as_text(metrics)}")
    print(f"\nThe report is {out / 'report.html'}")
    for note in metrics["notes"]:
        say(note)
    if metrics["damaged"]:
        raise Exit(DONE_IN_PART)
