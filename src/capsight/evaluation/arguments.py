"""The forms that the Python functions take their arguments in."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from capsight.errors import InputError
from capsight.files import refuse_existing
from capsight.study.folder import Study

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Study | Iterable[AnyPath | Study]


def as_list(values: Any) -> list[Any]:
    """Of None, one value or several."""
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [] if values is None else [values]


def as_paths(paths: Paths) -> list[Path]:
    if not (given := as_list(paths)):
        raise InputError("The list of files or folders is empty. Name at least one.")
    return [each.path if isinstance(each, Study) else Path(each) for each in given]


def check_folder(out: Path, names: Iterable[str], force: bool) -> None:
    """Stop now, and not after hours of training, if the results could not be written."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder for the results.")
    for name in names:
        refuse_existing(out / name, force)
