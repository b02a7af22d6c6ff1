"""Bringing several results to the frames, or the recordings, that they share."""

from collections.abc import Mapping
from dataclasses import replace

from capsight.datasets.sample import Sample
from capsight.errors import InputError, some
from capsight.evaluation.images import ScoredImages
from capsight.evaluation.videos.pairing import PairedVideo
from capsight.evaluation.videos.scoring import ScoredVideos
from capsight.evaluation.videos.truth import VideoTruth
from capsight.labels import plain, spelled_as


def shared_images(scored: Mapping[str, ScoredImages]) -> tuple[dict[str, ScoredImages], list[str]]:
    """In one order, so that all get the same resamples. A note says what was dropped."""
    first, *others = scored.values()
    shared = [i for i in first.pairs if all(i in other.pairs for other in others)]
    sizes = {name: len(each.pairs) + each.extra for name, each in scored.items()}
    notes = _dropped("frames", len(shared), sizes)
    kept = {
        n: replace(each, pairs={i: each.pairs[i] for i in shared}) for n, each in scored.items()
    }
    return kept, notes


def shared_videos(scored: Mapping[str, ScoredVideos]) -> tuple[dict[str, ScoredVideos], list[str]]:
    named = {name: {v.truth.name: v for v in each.videos} for name, each in scored.items()}
    shared = [v for v in next(iter(named.values())) if all(v in each for each in named.values())]
    notes = _dropped("recordings", len(shared), {name: len(each) for name, each in named.items()})
    truths = {video: _one_truth([each[video] for each in named.values()]) for video in shared}
    kept = {}
    for name, each in scored.items():
        videos = [PairedVideo(named[name][video].study, truths[video]) for video in shared]
        kept[name] = ScoredVideos(replace(each.paired, videos=videos))
    return kept, notes


def check_stated_truth(name: str, scored: ScoredImages, whose: str) -> None:
    """What `evaluate` wrote down as the truth must be the truth that all are measured by."""
    for sample, row in zip(scored.samples, scored.pairs.values(), strict=True):
        stated = scored.given.rows[row].cells.get("truth")
        if stated and not _says(stated, sample):
            raise InputError(
                f"{sample.name} is {stated} in {name}, but {'; '.join(sample.labels)} in "
                f"{whose}. Evaluate both on one dataset, or name the right one with --truth."
            )


def _says(stated: str, sample: Sample) -> bool:
    truth = sample.labels
    return {spelled_as(plain(label), truth) for label in stated.split(";")} == set(truth)


def _one_truth(videos: list[PairedVideo]) -> VideoTruth:
    """The longest, so that what one scan did not reach counts against it."""
    longest = max(videos, key=lambda video: video.truth.frames)
    for study, _ in videos:
        if study.record.input_fingerprint != longest.study.record.input_fingerprint:
            raise InputError(
                f"{study.path} and {longest.study.path} are not of the same recording, though "
                f"both go by {longest.truth.name}. Scan one file with both models."
            )
    return longest.truth


def _dropped(what: str, shared: int, sizes: Mapping[str, int]) -> list[str]:
    if not shared:
        raise InputError(f"{some([*sizes])} share no {what}. Test the models on the same data.")
    if set(sizes.values()) == {shared}:
        return []
    each = ", ".join(f"{name} has {size:,}" for name, size in sizes.items())
    return [
        f"The results are not of the same {what}: {each}. All figures are for the {shared:,} that "
        "they share, and whose truth is known."
    ]
