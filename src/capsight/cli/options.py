"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from capsight.errors import InputError
from capsight.settings import PER_VIDEO

Datasets = Annotated[
    list[Path], Argument(metavar="DATASET...", help="Tables (CSV or Excel) or dataset folders.")
]
StudyFolder = Annotated[Path, Argument(metavar="STUDY", help="A folder made by scan.")]
StudyFolders = Annotated[list[Path], Argument(metavar="STUDY...", help="Folders made by scan.")]
Force = Annotated[bool, Option("--force", help="Replace an existing result.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
ModelFile = Annotated[Path | None, Option("--model", help="A model file. [default: the starter]")]
Workers = Annotated[int | None, Option(min=1, max=256, help="Threads. [default: every core]")]
Masks = Annotated[bool, Option("--masks", help="Save the lesion of each diseased frame.")]
CaptureFps = Annotated[
    float | None, Option(help="Frames per second that the capsule took, for capsule time.")
]
Crop = Annotated[
    str | None,
    Option(metavar="LEFT,TOP,WIDTH,HEIGHT", help="Where the picture is on a recorded screen."),
]
Rescan = Annotated[
    bool, Option("--rescan", help="Replace the predictions, and keep the reader's decisions.")
]

Method = Annotated[str, Option(help="mlda (the paper's), or network.")]
ColorSpace = Annotated[
    str,
    Option(
        help="rgb, hsv, yiq, ycbcr, lab or cmyk. [default: lab; rgb for network]",
        show_default=False,
    ),
]
Pdf = Annotated[
    str, Option(help="normal, exponential, lognormal, nakagami, poisson, rayleigh or rician.")
]
BankSize = Annotated[int, Option(min=1, help="The most LDA models to keep.")]
Classes = Annotated[str | None, Option(help="Use only these diseases (A,B) and normal.")]
OwnClasses = Annotated[
    bool, Option("--own-classes", help="Keep a published set's own classes, for its benchmark.")
]
PerVideo = Annotated[
    int | None,
    Option(
        min=0,
        help="The most frames with the same labels from a video of Galar; 0 for all. "
        f"[default: {PER_VIDEO}]",
    ),
]
LeaveOut = Annotated[
    list[str] | None, Option("--leave-out", help="A source to do without. May be repeated.")
]
Steps = Annotated[
    int | None, Option(min=1, help="The network's training steps. [default: by the data's size]")
]
Seed = Annotated[int, Option(min=0, help="Seed of every random choice.")]


def rectangle(crop: str | None) -> tuple[int, int, int, int] | None:
    if crop is None:
        return None
    try:
        left, top, width, height = map(int, crop.split(","))
    except ValueError:
        raise InputError(
            f"--crop takes four whole numbers of pixels, as in 320,60,576,576, not {crop!r}."
        ) from None
    return left, top, width, height
