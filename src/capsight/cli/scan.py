"""capsight scan"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from capsight.cli.console import DONE_IN_PART, say, showing_progress
from capsight.cli.options import CaptureFps, Crop, Masks, ModelFile, Rescan, Workers, rectangle
from capsight.errors import InputError, explain


def scan(
    input: Annotated[Path, Argument(help="A video, a DICOM file, a folder of frames or an image.")],
    out: Annotated[Path, Option(metavar="STUDY", help="The folder for the results.")],
    model: ModelFile = None,
    scores: Annotated[
        Path | None, Option(metavar="TABLE", help="Anybody's predictions, in place of a model.")
    ] = None,
    masks: Masks = False,
    workers: Workers = None,
    capture_fps: CaptureFps = None,
    rescan: Rescan = False,
    crop: Crop = None,
) -> None:
    """Find the lesions in a recording. The same call resumes an unfinished scan."""
    from capsight.study import scanning
    from capsight.study.summary import summary

    try:
        with showing_progress() as progress:
            study = scanning.scan(
                input,
                out,
                model,
                scores=scores,
                masks=masks,
                workers=workers,
                capture_fps=capture_fps,
                rescan=rescan,
                crop=rectangle(crop),
                progress=progress,
            )
    except KeyboardInterrupt:
        say("Stopped. The same command resumes the scan.")
        raise
    except OSError as error:
        raise InputError(
            f"Cannot write the study {out}. {explain(error)} "
            "When that is put right, the same command resumes the scan."
        ) from error
    print(summary(study))
    say(f"To read it: capsight review {out}")
    if not study.complete:
        raise Exit(DONE_IN_PART)
