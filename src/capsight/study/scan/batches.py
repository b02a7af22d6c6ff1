"""A worker's job: from a few frames to their rows, masks and pictures."""

from typing import NamedTuple

import numpy as np
import PIL.Image

from capsight.files import sync
from capsight.frames.source import DamagedFrame, Frame
from capsight.frames.view import read_only
from capsight.models.model import NOT_READ, Model
from capsight.study.folder import MASKS_FOLDER, Study
from capsight.study.passes.joining import key_frame_candidates
from capsight.study.scan.columns import Rows, fill_row, row_type
from capsight.study.scan.given_scores import GivenScores
from capsight.study.scan.key_frames import save_picture
from capsight.study.table import Table


class ScannedBatch(NamedTuple):
    names: list[str]
    rows: Rows
    damage: dict[int, str]  # the cause, by frame
    unscored: int  # frames that a table of scores leaves out
    frame_bytes: int  # of its largest picture


def scan_batch(study: Study, model: Model | GivenScores, frames: list[Frame]) -> ScannedBatch:
    images, damage, unscored = {}, {}, 0
    for frame in frames:
        try:
            images[frame.index] = read_only(frame.load())
        except DamagedFrame as error:
            damage[frame.index] = str(error)
    if isinstance(model, Model):
        inferences = dict(zip(images, model.infer(list(images.values())), strict=True))
    else:
        inferences = {f.index: model.infer(f.index, images.get(f.index)) for f in frames}
        unscored = sum(index not in model for index in images)
    rows = np.zeros(len(frames), row_type(len(model.diseases), study.record.depth))
    for row, frame in zip(rows, frames, strict=True):
        image, inference = images.get(frame.index), inferences.get(frame.index, NOT_READ)
        fill_row(row, frame, image, inference, model.diseases)
        label = inference.prediction.label
        if study.record.masks and isinstance(model, Model) and label in model.diseases:
            lesion = model.outline(images[frame.index], label).view(np.uint8) * np.uint8(255)
            path = study.home / MASKS_FOLDER / f"{frame.index}.png"
            PIL.Image.fromarray(lesion).save(path, compress_level=1)
            sync(path)
    for place in key_frame_candidates(Table(model.diseases, rows.__getitem__)):
        if (index := frames[place].index) in images:
            save_picture(study, index, images[index], inferences[index].views)
    largest = max((image.nbytes for image in images.values()), default=0)
    return ScannedBatch([frame.name for frame in frames], rows, damage, unscored, largest)
