"""Finding the files that a table or a folder holds, on whatever system it was made."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from natsort import natsorted

from capsight.frames.images import IMAGE_SUFFIXES

# Kvasir-Capsule, and the sets drawn from it, name each frame VIDEO_NUMBER.
VIDEO_AND_NUMBER = re.compile(r"([0-9a-f]{16})_(\d+)")


class Locator:
    """Resolves paths as Windows and macOS would, whose names ignore case and accent forms."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def __call__(self, written: str) -> Path:
        """The file that is meant. If there is none, the place where it should be."""
        if os.path.isfile(exact := self.folder / written):  # noqa: PTH113 - never raises
            return exact
        usual = self.folder / written.replace("\\", "/")
        windows = PureWindowsPath(written)
        if windows.drive:  # From another machine: the frames have moved along with the table.
            routes = [(self.folder, windows.parts[i:]) for i in range(1, len(windows.parts))]
        elif windows.root:
            routes = [(Path(usual.anchor), usual.parts[1:])]
        else:
            routes = [(self.folder, windows.parts)]
        return next(filter(None, (self._follow(*route) for route in routes)), usual)

    def _follow(self, place: Path, parts: tuple[str, ...]) -> Path | None:
        for part in parts:
            names = [part] if part == ".." else self._listing(place).get(folded(part), [])
            if part not in names and len(names) != 1:
                return None
            place /= part if part in names else names[0]
        return place

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            self._listings[folder] = defaultdict(list)
            # Another machine's path may lead nowhere, or into another user's folder.
            with suppress(OSError, ValueError):
                for entry in folder.iterdir():
                    self._listings[folder][folded(entry.name)].append(entry.name)
        return self._listings[folder]


def folded(name: str) -> str:
    """A file name as systems that ignore case and accent forms compare it."""
    return unicodedata.normalize("NFC", name).lower()


def _is_stray(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def entries(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, less what systems leave there."""
    return natsorted((p for p in folder.iterdir() if not _is_stray(p.name)), key=lambda p: p.name)


def child(folder: Path, *names: str) -> Path | None:
    """The first of these lower-case names that the folder holds, in any letter case."""
    held = {entry.name.lower(): entry for entry in folder.iterdir()}
    return next((held[name] for name in names if name in held), None)


def files_below(folder: Path, suffixes: Collection[str] = IMAGE_SUFFIXES) -> list[Path]:
    """The files of those kinds at any depth, in natural order."""
    found: list[Path] = []
    for place, folders, names in os.walk(folder):
        folders[:] = natsorted(name for name in folders if not _is_stray(name))
        paths = (Path(place, name) for name in natsorted(names) if not _is_stray(name))
        found += (path for path in paths if path.suffix.lower() in suffixes)
    return found


def video_of(path: Path) -> str | None:
    """The video that a frame's file name says it came from."""
    match = VIDEO_AND_NUMBER.fullmatch(path.stem)
    return match[1] if match else None
