"""The worst mistakes, as pictures."""

from collections.abc import Iterator, Sequence

from capsight.datasets.folds import in_turns
from capsight.datasets.masks import read_mask
from capsight.detector import NORMAL, UNREADABLE
from capsight.evaluation.inference import FramePrediction, image_of
from capsight.frames.drawing import outlined
from capsight.frames.field_of_view import blank_outside
from capsight.frames.view import Image

SHOWN = 10
REMARKS = {
    "Missed lesions": "The outline is the dataset's, where it has one.",
    "False alarms": "The outline is the model's.",
    "Wrong disease": "The outline is the model's.",
    "Called unreadable": "A damaged file has no picture.",
}


def worst_mistakes(
    tested: Sequence[FramePrediction],
) -> Iterator[tuple[str, str, list[tuple[Image, str]]]]:
    """For each kind of mistake: a title, a remark, and pictures with their captions."""
    wrong = [frame for frame in tested if frame.label not in frame.sample.labels]
    for kind, remark in REMARKS.items():
        if found := sorted((t for t in wrong if _kind(t) == kind), key=_badness, reverse=True):
            worst = in_turns(range(len(found)), [(t.sample.group, t.sample.label) for t in found])
            pictures = (_picture(found[i]) for i in worst[:SHOWN])
            yield f"{kind}: {len(found):,}", remark, list(filter(None, pictures))


def _kind(frame: FramePrediction) -> str:
    if frame.label in (NORMAL, UNREADABLE):
        return "Missed lesions" if frame.label == NORMAL else "Called unreadable"
    return "False alarms" if frame.sample.label == NORMAL else "Wrong disease"


def _badness(frame: FramePrediction) -> float:
    if frame.label == UNREADABLE:
        return frame.sample.label != NORMAL
    return -(frame.abnormality or 0) if frame.label == NORMAL else frame.scores[frame.label]


def _picture(frame: FramePrediction) -> tuple[Image, str] | None:
    sample = frame.sample
    if (image := image_of(sample)) is None:
        return None
    mask = frame.outline_mask() if frame.outline else read_mask(sample, image.shape)
    image = blank_outside(image)
    caption = f"{' and '.join(sample.labels)}, called {frame.label}"
    if frame.label == NORMAL:
        caption += f"\nabnormality {frame.abnormality:.2f}"
    elif frame.label != UNREADABLE:
        caption += f"\nscore {frame.scores[frame.label]:.2f}"
    where = "\n".join(filter(None, (sample.path.name, sample.group)))
    return image if mask is None else outlined(image, mask), f"{caption}\n{where}"
