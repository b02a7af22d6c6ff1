"""A study's frames and outlines for a person to look at, with or without the recording."""

import io
import threading
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import PIL.Image

from capsight.errors import InputError
from capsight.files import replacing
from capsight.frames.field_of_view import blank_outside
from capsight.frames.images import read_image
from capsight.frames.source import Source
from capsight.frames.view import Image, Mask
from capsight.models.model import Model
from capsight.study.decisions import Decision, read_outlines
from capsight.study.folder import Study

KEPT_FOLDER = "decided"  # the key frames of decisions, which a rescan does not replace


class Pictures(ExitStack):
    """Holds the recording open, if it is still where it was. Any thread may ask for frames."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._model: Model | None = None
        self._loading = threading.Lock()
        self.source: Source | None = None
        self.problem: str | None = None  # why there is no source
        try:
            self.source = self.enter_context(study.source())
        except (InputError, OSError) as error:
            self.problem = str(error)

    def model(self) -> Model:
        with self._loading:
            if self._model is None:
                self._model = self._study.model()
            return self._model

    def frame(self, index: int) -> Image:
        """The recording's frame, or else the study's own picture of it."""
        if self.source is None:
            return self._kept(index, "Without the recording, only the findings' key frames show.")
        try:
            return self.source.fetch(index)
        except (InputError, OSError, IndexError):
            return self._kept(index, f"Frame {index:,} is damaged or missing in the recording.")

    def blanked(self, index: int) -> Image:
        """A frame without its burned-in text. The study's own picture saves a seek."""
        try:
            return self._kept(index, "")
        except InputError:
            return blank_outside(self.frame(index))

    def _kept(self, index: int, otherwise: str) -> Image:
        path = self._kept_path(index)
        image = read_image(path) if path.exists() else self._study.picture(index)
        if image is None:
            raise InputError(otherwise)
        return image

    def keep(self, index: int) -> None:
        """Keep a frame in the study, without its burned-in text, if it can be had."""
        if not self._kept_path(index).exists():
            with suppress(InputError, OSError), replacing(self._kept_path(index)) as scratch:
                scratch.write_bytes(to_jpeg(self.blanked(index)))

    def outline(self, finding: Decision, index: int, image: Image) -> tuple[Mask, str] | None:
        """A finding's outline in one frame and who drew it: the reader, or else the model."""
        if index in finding.outlines:
            one = replace(finding, outlines={index: finding.outlines[index]})
            return read_outlines(self._study.path, one)[index], "reader"
        found = finding.proposal
        in_run = found and found.first_frame <= index <= found.last_frame
        if found and in_run and found.label in self.model().diseases:
            return self.model().outline(image, found.label), "model"
        return None

    def _kept_path(self, index: int) -> Path:
        return self._study.path / KEPT_FOLDER / f"{index}.jpg"


def to_jpeg(image: Image, longest_side: int | None = None) -> bytes:
    picture = PIL.Image.fromarray(image)
    if longest_side:
        picture.thumbnail((longest_side, longest_side))
    jpeg = io.BytesIO()
    # Small red lesions live in the chroma, so it keeps its full resolution.
    picture.save(jpeg, "JPEG", quality=95, subsampling=0)
    return jpeg.getvalue()
