"""Rejecting ten of a group's false alarms, and counting the rest and the lesions lost."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import PIL.Image

from benchmarks.measure import Row
from benchmarks.teaching_accuracy.frames import Seen, groups_of, sees, untaught
from capsight.datasets.masks import read_mask
from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.frames.images import read_image
from capsight.models.model import Model
from capsight.teaching.checking import learn_safely
from capsight.teaching.learning import Knowledge

FEWEST_ALARMS = 13  # in a group: ten to reject, and some left to count


def quieting_rows(model: Model, seen: Sequence[Seen], draws: int) -> Iterator[Row]:
    before = untaught(model, seen)
    for disease in ("bleeding", "ulcer"):
        lesions = [one for one in seen if one.sample.label == disease]
        for group, frames in groups_of(seen, NORMAL).items():
            alarms = [one for one in frames if disease in before.alarms(one.case)]
            if len(alarms) < FEWEST_ALARMS:
                continue
            own = [
                o for o in lesions if o.sample.group == group and disease in before.alarms(o.case)
            ]
            pastes = pasted(model, alarms, lesions) if disease == "bleeding" else []
            for accepted in (0, 10) if own else (0,):
                results = []
                for random in map(np.random.default_rng, range(draws)):
                    rejected, rest = np.split(random.permutation(alarms), [10])
                    kept = list(random.permutation(own)[:accepted])
                    after = taught(before, disease, rejected, kept)
                    tests = rest, [one for one in lesions if one not in kept], pastes
                    results.append([lost(before, after, disease, some) for some in tests])
                quiet, missed, hidden = np.mean(results, axis=0)
                name = f"{len(alarms)} false {disease} alarms in {group}, {accepted} accepted"
                yield Row(f"{name}: quieted", quiet, "%", "50 or more")
                yield Row(f"{name}: sensitivity lost", missed, "points", "1 at most")
                if pastes:
                    yield Row(f"{name}: lost on blood pasted into them", hidden, "points")


def taught(
    before: Knowledge, disease: str, rejected: Sequence[Seen], accepted: Sequence[Seen]
) -> Knowledge:
    """A lesson that is refused leaves the model as it was."""
    cases = [replace(one.case, label=disease) for one in (*rejected, *accepted)]
    try:
        return learn_safely(before, cases)[0]
    except InputError:
        return before


def lost(before: Knowledge, after: Knowledge, disease: str, frames: Sequence[Seen]) -> float:
    """The percentage of frames that are no longer reported."""
    gone = sum(disease in before.alarms(one.case) - after.alarms(one.case) for one in frames)
    return 100 * gone / max(len(frames), 1)


def pasted(model: Model, scenes: Sequence[Seen], lesions: Sequence[Seen]) -> list[Seen]:
    """The hardest case, which no group holds: real blood in the very scenes that are quieted."""
    random, frames = np.random.default_rng(0), []
    for scene, lesion in zip(random.choice(scenes, 60), random.choice(lesions, 60), strict=True):
        blood, wall = (PIL.Image.fromarray(read_image(o.sample.path)) for o in (lesion, scene))
        mask = PIL.Image.fromarray(read_mask(lesion.sample, blood.size[::-1]))
        image = PIL.Image.composite(blood.resize(wall.size), wall, mask.resize(wall.size))
        frames.append(sees(model.detector, scene.sample, np.asarray(image)))
    return frames
