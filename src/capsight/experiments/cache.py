"""Finished work, kept on disk under a digest of all that it depends on."""

import hashlib
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from capsight.files import replacing

FORMAT = 1  # raise it when a change of code changes a result
Arrays = Mapping[str, NDArray[Any]]


def digest(*parts: Any) -> str:
    """Of arrays by their content, and of anything else by its `repr`."""
    texts = [repr(part.tolist() if isinstance(part, np.ndarray) else part) for part in parts]
    return hashlib.sha256(ascii(texts).encode("ascii")).hexdigest()[:24]


class Cache:
    def __init__(self, folder: Path, *shared: Any) -> None:
        self.folder = folder
        self.key = digest(FORMAT, version("capsight"), *shared)

    def get(self, key: tuple[Any, ...], compute: Callable[[], Arrays], *names: str) -> Arrays:
        """The arrays of these names (by default all), computed unless they are on disk."""
        path = self.folder / f"{digest(self.key, *key)}.npz"
        try:
            with path.open("rb") as file, np.load(file) as saved:
                return {name: saved[name] for name in names or saved.files}
        except (FileNotFoundError, BadZipFile, EOFError, KeyError, ValueError):
            pass  # Whatever is missing or damaged is made again.
        arrays = compute()
        with replacing(path) as scratch:
            np.savez(scratch, allow_pickle=False, **arrays)
        return {name: arrays[name] for name in names or arrays}
