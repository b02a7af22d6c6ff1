"""`capsight reproduce`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from capsight.cli import options
from capsight.cli.console import say, showing_progress
from capsight.experiments.settings import ExperimentSettings

DEFAULTS = ExperimentSettings()


def reproduce(
    datasets: options.Datasets,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the tables and the report.")],
    table: Annotated[
        list[int] | None,
        Option(min=1, max=7, help="A table to make. May be repeated. [default: all]"),
    ] = None,
    clips: Annotated[
        Path | None,
        Option(
            metavar="TABLE", help="Table 7's clips: first and last frames. [default: the groups]"
        ),
    ] = None,
    folds: Annotated[int, Option(min=2, help="Folds of the random split.")] = DEFAULTS.random_folds,
    group_folds: Annotated[int, Option(min=2, help="Folds by group.")] = DEFAULTS.group_folds,
    bank_size: options.BankSize = DEFAULTS.bank_size,
    cost: Annotated[float, Option(min=0.001, max=1e6, help="The SVMs' C.")] = DEFAULTS.cost,
    width: Annotated[
        float, Option(min=0.001, max=1e3, help="Their sigma, over the root of the feature count.")
    ] = DEFAULTS.width,
    tune: Annotated[
        bool, Option("--tune", help="Tune each SVM inside its training folds instead. Slow.")
    ] = False,
    cnn: Annotated[bool, Option(help="Run Table 4's CNN, which downloads its weights.")] = True,
    every: Annotated[int, Option(min=1, help="Use only every Nth frame.")] = 1,
    classes: options.Classes = None,
    own_classes: options.OwnClasses = False,
    leave_out: options.LeaveOut = None,
    per_video: options.PerVideo = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    force: options.Force = False,
) -> None:
    """Run the paper's experiments on your data. The same call resumes."""
    from capsight.datasets.reading import read_datasets
    from capsight.evaluation.wording import aligned
    from capsight.experiments import report, run

    samples = read_datasets(
        datasets, classes=classes, leave_out=leave_out, own_classes=own_classes, per_video=per_video
    )
    settings = ExperimentSettings(folds, group_folds, bank_size, cost, width, tune, cnn, seed)
    with showing_progress() as progress:
        bench = run.reproduce(
            samples,
            out,
            settings,
            tables=table or run.NUMBERS,
            clips=clips,
            every=every,
            workers=workers,
            force=force,
            progress=progress,
        )
    print(aligned(*report.headline(bench)))
    for caution in report.cautions(bench):
        say(caution)
    say(f"Wrote {out / run.REPORT}, in {time.process_time():,.0f} s of CPU.")
