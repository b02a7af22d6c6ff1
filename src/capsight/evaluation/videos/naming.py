"""Which study is of which of the truth's videos."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath

from capsight.datasets.locating import folded
from capsight.errors import InputError
from capsight.frames.kinds import suffix_of
from capsight.study.folder import Study


def recording_name(study: Study) -> str:
    return PureWindowsPath(study.record.input).name  # which splits at either kind of slash


def names_by_study(truth: Path, names: Iterable[str], studies: Sequence[Study]) -> list[list[str]]:
    """The ways in which the truth writes each study's recording.

    A name is a file's, with or without its suffix, in any letter case. The folders before it only
    decide between recordings of one name.
    """
    whole, bare = defaultdict(list), defaultdict(list)
    for index, study in enumerate(studies):
        whole[name := folded(recording_name(study))].append(index)
        if study.record.kind != "folder":
            bare[name.removesuffix(suffix_of(name))].append(index)
    claims: list[dict[str, int]] = [{} for _ in studies]
    for name in names:
        file = folded(PureWindowsPath(name).name)
        fits = {i: _shared_folders(name, studies[i].record.input) for i in whole[file] + bare[file]}
        best = [*dict.fromkeys(i for i, fit in fits.items() if fit == max(fits.values()))]
        if len(best) > 1:
            raise InputError(
                f"{truth}: `{name}` may be the recording of {studies[best[0]].path} or of "
                f"{studies[best[1]].path}. Score one of them, or give the video's folder and "
                "suffix too. For two models on one recording, use `capsight compare`."
            )
        for index in best:
            claims[index][name] = fits[index]
    return [_one_video(truth, *each) for each in zip(studies, claims, strict=True)]


def _one_video(truth: Path, study: Study, fits: dict[str, int]) -> list[str]:
    """a/1.mp4 and b/1.mp4 are two videos, though only one of them may have been scanned."""
    names = list(fits)
    if _conflict(names):
        names = [name for name in names if fits[name] == max(fits.values())]
    if _conflict(names):
        raise InputError(
            f"{truth}: {study.path} is of {study.record.input}, which may be any of "
            f"{', '.join(names)}. Give the folders in which the videos were scanned."
        )
    return names


def _conflict(names: Sequence[str]) -> bool:
    longest = max(names, key=lambda name: len(_folders(name)), default="")
    return any(_shared_folders(name, longest) < len(_folders(name)) for name in names)


def _folders(path: str) -> list[str]:
    """From the innermost out."""
    return [folded(p.name) for p in PureWindowsPath(path).parents if p.name not in ("", "..")]


def _shared_folders(one: str, other: str) -> int:
    pairs = zip(_folders(one), _folders(other), strict=False)
    return [*(mine == theirs for mine, theirs in pairs), False].index(False)
