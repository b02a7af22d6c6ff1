"""Training frames, decoded once."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from capsight.datasets.folds import group_codes
from capsight.datasets.masks import read_mask
from capsight.datasets.sample import Sample, each_sample, findings_of
from capsight.detector import NORMAL
from capsight.frames.field_of_view import field_of_view
from capsight.frames.images import read_image
from capsight.labels import is_blood, spelled_as
from capsight.network.square import square, square_view
from capsight.progress import Progress

SIDE = 256  # larger than the network's square, so that turning and zooming keep the detail
ROW_BYTES = SIDE * SIDE * 4

Pixels = NDArray[np.uint8]  # (SIDE, SIDE, 4): a frame's square, and then a mask


class PixelFile:
    """Rows of pixels on disk. A memory map would count all that it has read as memory in use."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._seeking = file, threading.Lock()

    def __getitem__(self, row: int) -> Pixels:
        with self._seeking:
            self._file.seek(int(row) * ROW_BYTES)
            content = self._file.read(ROW_BYTES)
        return np.frombuffer(bytearray(content), np.uint8).reshape(SIDE, SIDE, 4)


@dataclass(frozen=True)
class FrameSet:
    """A row for each label of each frame, with that label's mask."""

    diseases: tuple[str, ...]
    pixels: PixelFile
    owners: NDArray[np.intp]  # which frame the row is of, in rising order
    labels: NDArray[np.intp]  # an index into the diseases, or -1 for normal
    groups: NDArray[np.intp]  # a frame with no group is a group of its own
    sources: NDArray[np.intp]
    masked: NDArray[np.bool_]
    colors: NDArray[np.float64]  # (rows, 3): the mean of the square's middle
    digests: NDArray[np.uint8]  # (rows, 32): of the pixels

    def rows_of(self, frame: int) -> range:
        return range(*self.owners.searchsorted([frame, frame + 1]))

    @property
    def blood(self) -> NDArray[np.bool_]:
        """Which of the diseases are blood."""
        return np.array([is_blood(disease) for disease in self.diseases])

    @property
    def simulated(self) -> dict[str, int]:
        """The lesions that can be simulated for these diseases, and which disease each teaches."""
        blood = dict.fromkeys(("bleeding", "angiectasia"), int(self.blood.argmax()))
        names = {lesion: spelled_as(lesion, self.diseases) for lesion in ("angiectasia", "tumor")}
        own = {lesion: self.diseases.index(n) for lesion, n in names.items() if n in self.diseases}
        # With no class of its own, a red spot is taught as blood.
        return (blood if self.blood.any() else {}) | own


def read_frame_set(samples: Sequence[Sample], scratch: IO[bytes], progress: Progress) -> FrameSet:
    """Decode into an empty scratch file, so that a dataset need not fit in memory."""
    names = [label for sample in samples for label in sample.labels]
    diseases = tuple(sorted(set(names) - {NORMAL}))
    masked, colors = np.zeros(len(names), bool), np.zeros((len(names), 3))
    digests = np.zeros((len(names), 32), np.uint8)
    frames = each_sample(_rows, samples, "Reading frames", progress)
    for i, (pixels, digest) in enumerate(row for rows in frames for row in rows):
        scratch.write(pixels.data)
        masked[i], digests[i] = pixels[..., 3].max() > 127, list(digest)
        colors[i] = pixels[48:-48:16, 48:-48:16, :3].mean(axis=(0, 1))
    owners = np.repeat(np.arange(len(samples)), [len(sample.labels) for sample in samples])
    labels = np.array([-1 if name == NORMAL else diseases.index(name) for name in names])
    groups = group_codes([sample.group for sample in samples])[owners]
    sources = group_codes([sample.source or "unnamed" for sample in samples])[owners]
    return FrameSet(
        diseases, PixelFile(scratch), owners, labels, groups, sources, masked, colors, digests
    )


def _rows(sample: Sample) -> list[tuple[Pixels, bytes]]:
    image = read_image(sample.path)
    view = field_of_view(image)
    inside = square_view(view, SIDE)
    picture, rows = square(image, view, inside), []
    for finding in findings_of(sample):
        pixels = np.zeros((SIDE, SIDE, 4), np.uint8)
        pixels[..., :3] = picture
        if finding.label != NORMAL and (mask := read_mask(finding, image.shape)) is not None:
            white = np.repeat(mask[..., None] * np.uint8(255), 3, axis=2)
            pixels[..., 3] = square(white, view, inside)[..., 0]
        rows.append((pixels, hashlib.sha256(pixels.data).digest()))
    return rows
