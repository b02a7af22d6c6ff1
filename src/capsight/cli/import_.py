"""capsight import"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from capsight.cli.console import say
from capsight.cli.options import Force
from capsight.errors import InputError
from capsight.files import refuse_existing


def import_(
    file: Annotated[
        Path, Argument(metavar="MODEL.onnx", help="A classifier, a segmenter or a YOLO detector.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    classes: Annotated[str | None, Option(metavar="A,B", help="Its outputs, in order.")] = None,
    normal: Annotated[
        str | None, Option(metavar="A,B", help="The classes that are not diseases.")
    ] = None,
    size: Annotated[
        str | None, Option(metavar="WIDTH[,HEIGHT]", help="Where the file leaves it free.")
    ] = None,
    normalize: Annotated[
        Literal["imagenet", "unit", "none"] | None, Option(help="unit is 0 to 1, none is 0 to 255.")
    ] = None,
    mean: Annotated[str | None, Option(metavar="R,G,B", help="Another mean, from 0 to 1.")] = None,
    std: Annotated[str | None, Option(metavar="R,G,B", help="Its standard deviation.")] = None,
    bgr: Annotated[bool, Option("--bgr", help="It takes blue first.")] = False,
    resize: Annotated[
        Literal["bilinear", "bicubic", "opencv"] | None,
        Option(help="The filter it was trained on."),
    ] = None,
    letterbox: Annotated[
        bool | None, Option("--letterbox/--stretch", help="Keep a frame's proportions, or not.")
    ] = None,
    picture_only: Annotated[
        bool, Option("--picture-only", help="Show it the picture without the frame's border.")
    ] = False,
    output: Annotated[str | None, Option(metavar="NAME", help="The output to read.")] = None,
    activation: Annotated[
        Literal["softmax", "sigmoid", "none"] | None, Option(help="What that output still needs.")
    ] = None,
    force: Force = False,
) -> None:
    """Wrap an ONNX model as a model file, and say what was assumed."""
    if out.is_dir() or (out.exists() and file.exists() and out.samefile(file)):
        raise InputError(f"{out} is a folder, or the ONNX file itself. Name a file to write.")
    refuse_existing(out, force)
    from capsight.frames.synthetic import synthetic_frame
    from capsight.imported.importing import import_model
    from capsight.imported.options import ImportOptions
    from capsight.models.file import device_of

    options = ImportOptions(
        classes=_listed("--classes", classes, str),
        normal=_listed("--normal", normal, str),
        output=output,
        activation=activation,
        size=_listed("--size", size and size.replace("x", ","), int),
        normalize=normalize,
        mean=_listed("--mean", mean, float),
        std=_listed("--std", std, float),
        bgr=bgr,
        letterbox=letterbox,
        resize=resize,
        picture_only=picture_only,
    )
    model = import_model(file, options)
    [trial] = model.predict([synthetic_frame("normal", 0)[0]])
    model.save(out)
    print("Assumed:")
    print(*(f"  {name}: {text}" for name, text in model.card["imported"].items()), sep="\n")
    print(f"Runs on: {device_of(model)}")
    print(f"A drawn normal frame reads as {trial.label}, with abnormality {trial.abnormality:.2f}.")
    print(f"The model finds {', '.join(model.diseases)}: {out}")
    say("A wrong assumption gives wrong scores. `capsight import --help` says how to change each.")


def _listed(option: str, text: str | None, kind: Callable[[str], Any]) -> list[Any] | None:
    try:
        return None if text is None else [kind(part.strip()) for part in text.split(",")]
    except ValueError:
        raise InputError(f"{option} takes numbers with commas between, not {text!r}.") from None
