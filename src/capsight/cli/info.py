"""capsight info"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from capsight.cli.options import Json

LIBRARIES = ("capsight", "numpy", "numba", "av", "pillow", "pydicom", "onnxruntime", "scikit-learn")
EXTRAS = ("torch", "timm", "distributed", "onnxruntime-gpu", "onnxruntime-directml")


def info(
    file: Annotated[Path | None, Argument(help="A model file.")] = None, json: Json = False
) -> None:
    """Show a model's card, or the versions, the hardware and the starter model's card."""
    from json import dumps

    from capsight.models.card import describe
    from capsight.models.file import device_of, load_model

    model = load_model(file)
    card = model.card
    if json:
        print(dumps(card if file else {"system": _system(), "starter": card}, indent=1))
    elif file:
        print(f"{describe(card)}\nRuns on: {device_of(model)}")
    else:
        print(*(f"{name}: {value}" for name, value in _system().items()), sep="\n")
        print(f"\nThe starter model\n{describe(card)}")


def _system() -> dict[str, str]:
    import os
    import platform
    from importlib.metadata import distributions

    from llvmlite.binding import get_host_cpu_name

    from capsight.runtime.session import gpus

    versions = {
        name: next((found.version for found in distributions(name=name)), "not installed")
        for name in LIBRARIES + EXTRAS
    }
    return versions | {
        "Python": platform.python_version(),
        "System": platform.platform(),
        "Processor": f"{get_host_cpu_name()}, {os.cpu_count()} cores",
        "GPU support, for imported models": ", ".join(gpus()) or "none",
    }
