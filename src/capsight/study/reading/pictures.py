"""A study's frames and the model's outlines, with or without the recording."""

import io
import threading
from contextlib import ExitStack, suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
import PIL.Image

from capsight.errors import InputError
from capsight.files import replacing
from capsight.frames.field_of_view import blank_outside
from capsight.frames.images import read_image
from capsight.frames.source import DamagedFrame, Outage, Source
from capsight.frames.view import Image, Mask
from capsight.models.model import Model
from capsight.study.folder import Study

KEPT_FOLDER = "decided"  # the pictures of decisions, which a rescan does not replace
KEPT_OUTLINES = 200  # several pages of the overview
KEPT_PICTURES = 8  # An outline is asked for just after its picture.


class Pictures(ExitStack):
    """Opens the recording and the model when they are first needed. Any thread may ask."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._model: Model | None = None
        self._source: Source | None = None
        self._lock = threading.RLock()
        self.problem: InputError | None = None  # why there is no source
        self.blanked = lru_cache(KEPT_PICTURES)(self._blanked)
        self._outlines = lru_cache(KEPT_OUTLINES)(self._outline)

    @property
    def source(self) -> Source | None:
        """A recording that was only out of reach is looked for again."""
        with self._lock:
            if self._source is None and (not self.problem or isinstance(self.problem, Outage)):
                try:
                    self._source, self.problem = self.enter_context(self._study.source()), None
                except InputError as error:
                    self.problem = error
            return self._source

    def model(self) -> Model | None:
        with self._lock:
            self._model = self._model or self._study.model()
            return self._model

    def frame(self, index: int) -> Image:
        """The recording's frame, or else the study's own picture of it."""
        failure: InputError = Outage("Without the recording, only the findings' key frames show.")
        if source := self.source:
            try:
                return source.fetch(index)
            except Outage as outage:
                failure = outage
            except (InputError, IndexError):
                failure = DamagedFrame(f"Frame {index:,} is damaged or missing in the recording.")
        if (image := self._kept(index)) is None:
            raise failure
        return image

    def _blanked(self, index: int) -> Image:
        """A frame without its burned-in text. The study's own picture saves a seek."""
        image = self._kept(index)
        return blank_outside(self.frame(index)) if image is None else image

    def outline(self, index: int, disease: str) -> Mask | None:
        """The model's, of the blanked frame, so that it is the same without the recording."""
        if (model := self.model()) is None:
            return None
        packed, shape = self._outlines(model, index, disease)
        return np.unpackbits(packed, axis=1, count=shape[1]).view(bool)

    def keep(self, index: int) -> None:
        with self._lock:
            if not self._kept_path(index).exists():
                own = self._study.record.scan and self._study.picture(index) is not None
                jpeg = (
                    self._study.picture_path(index).read_bytes()
                    if own
                    else to_jpeg(self.blanked(index))
                )
                with replacing(self._kept_path(index)) as scratch:
                    scratch.write_bytes(jpeg)

    def _outline(self, model: Model, index: int, disease: str) -> tuple[Image, tuple[int, ...]]:
        mask = model.outline(self.blanked(index), disease)
        return np.packbits(mask, axis=1), mask.shape

    def _kept(self, index: int) -> Image | None:
        image = self._study.picture(index)
        if image is not None and self._study.record.scan:
            return image
        with suppress(InputError):
            # Format 1 kept all of some recorded screens, with the patient's name.
            return blank_outside(read_image(self._kept_path(index)) if image is None else image)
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
