"""The worst mistakes, as pictures."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from capsight.datasets.masks import read_mask
from capsight.detector import NORMAL, UNREADABLE
from capsight.evaluation import page
from capsight.evaluation.outcomes import image_of
from capsight.evaluation.trials import Trial
from capsight.frames.drawing import outlined
from capsight.frames.field_of_view import blank_outside
from capsight.frames.view import Image

SHOWN = 10


@dataclass(frozen=True)
class Kind:
    title: str
    remark: str
    holds: Callable[[str, str], bool]  # of a mistake's truth and label
    badness: Callable[[Trial], float]


def _confidence(trial: Trial) -> float:
    return trial.outcome.scores[trial.outcome.label]


KINDS = (
    Kind(
        "Missed lesions",
        "The outline is the dataset's, where it has one.",
        lambda truth, label: label == NORMAL,
        lambda trial: -(trial.outcome.abnormality or 0),
    ),
    Kind(
        "False alarms",
        "The outline is the model's.",
        lambda truth, label: truth == NORMAL and label != UNREADABLE,
        _confidence,
    ),
    Kind(
        "Wrong disease",
        "The outline is the model's.",
        lambda truth, label: truth != NORMAL and label not in (NORMAL, UNREADABLE),
        _confidence,
    ),
    Kind(
        "Called unreadable",
        "A damaged file has no picture.",
        lambda truth, label: label == UNREADABLE,
        lambda trial: trial.sample.label != NORMAL,
    ),
)


def mistake_pieces(trials: Sequence[Trial]) -> Iterator[Markup]:
    wrong = [trial for trial in trials if trial.outcome.label != trial.sample.label]
    yield page.heading("The worst mistakes")
    yield page.paragraph(
        "The most confident first, taking the groups in turn so that one lesion does not fill the "
        "page."
        if wrong
        else "There were none."
    )
    for kind in KINDS:
        found = [trial for trial in wrong if kind.holds(trial.sample.label, trial.outcome.label)]
        if found:
            worst = _in_turn(sorted(found, key=kind.badness, reverse=True))[:SHOWN]
            yield page.heading(f"{kind.title}: {len(found):,}", 3)
            yield page.paragraph(kind.remark)
            yield page.gallery(filter(None, map(_picture, worst)))


def _in_turn(trials: Sequence[Trial]) -> list[Trial]:
    taken: Counter[tuple[str | None, str]] = Counter()

    def turn(trial: Trial) -> int:
        taken[key := (trial.sample.group, trial.sample.label)] += 1
        return taken[key]

    return sorted(trials, key=turn)


def _picture(trial: Trial) -> tuple[Image, str] | None:
    sample, outcome = trial.sample, trial.outcome
    if (image := image_of(sample)) is None:
        return None
    mask = outcome.outline_mask() if outcome.outline else read_mask(sample, image.shape)
    image = blank_outside(image)
    caption = f"{sample.label}, called {outcome.label}"
    if outcome.label == NORMAL:
        caption += f"\nabnormality {outcome.abnormality:.2f}"
    elif outcome.label != UNREADABLE:
        caption += f"\nscore {_confidence(trial):.2f}"
    where = "\n".join(filter(None, (sample.path.name, sample.group)))
    return image if mask is None else outlined(image, mask), f"{caption}\n{where}"
