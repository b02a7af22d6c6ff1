"""The forms that the Python functions take their arguments in."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from capsight.errors import InputError
from capsight.files import refuse_existing

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


def as_texts(values: Any) -> list[str]:
    """None, one value or several."""
    if isinstance(values, str | int | os.PathLike):
        return [str(values)]
    return [] if values is None else [str(value) for value in values]


def as_paths(paths: Paths) -> list[Path]:
    if not (texts := as_texts(paths)):
        raise InputError("The list of files or folders is empty. Name at least one.")
    return list(map(Path, texts))


def check_folder(out: Path, names: Iterable[str], force: bool) -> None:
    """Stop now, and not after hours of training, if the results could not be written."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder for the results.")
    for name in names:
        refuse_existing(out / name, force)
