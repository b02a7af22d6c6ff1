"""Finished work, kept on disk under a digest of all that it depends on."""

import hashlib
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from capsight.datasets.digests import file_digest
from capsight.datasets.sample import Sample, findings_of
from capsight.detector import Arrays
from capsight.files import replacing

FORMAT = 1  # raise it when a change of code changes a result


def digest(*parts: Any) -> str:
    """Of arrays by their content, and of anything else by its `repr`."""
    texts = [repr(part.tolist() if isinstance(part, np.ndarray) else part) for part in parts]
    return hashlib.sha256(ascii(texts).encode("ascii")).hexdigest()[:24]


class Cache:
    """Results that hold for these frames, with their masks, labels and groups."""

    def __init__(self, folder: Path, samples: Sequence[Sample]) -> None:
        self.folder = folder
        samples = [finding for sample in samples for finding in findings_of(sample)]
        masks = (s.boxes or (s.mask and file_digest(s.mask)) for s in samples)
        rows = [(file_digest(s.path), s.label, s.group, s.source) for s in samples]
        self.key = digest(FORMAT, version("capsight"), rows, *masks)

    def place(self, key: tuple[Any, ...]) -> Path:
        return self.folder / digest(self.key, *key)

    def get(self, key: tuple[Any, ...], compute: Callable[[], Arrays], *names: str) -> Arrays:
        """The arrays of these names (by default all), computed unless they are on disk."""
        path = self.place(key).with_suffix(".npz")
        try:
            with path.open("rb") as file, np.load(file) as saved:
                return {name: saved[name] for name in names or saved.files}
        except (FileNotFoundError, BadZipFile, EOFError, KeyError, ValueError):
            pass  # Whatever is missing or damaged is made again.
        arrays = compute()
        with replacing(path) as scratch:
            np.savez(scratch, allow_pickle=False, **arrays)
        return {name: arrays[name] for name in names or arrays}
