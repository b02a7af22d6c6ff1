"""Each model's metrics, and the paired difference of each two."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product
from operator import getitem
from pathlib import Path
from typing import Any

from capsight.datasets.table import NoHeader, read_rows
from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.evaluation.arguments import AnyPath, Paths, as_paths, check_folder
from capsight.evaluation.comparison import report
from capsight.evaluation.comparison.sharing import check_stated_truth, shared_images, shared_videos
from capsight.evaluation.images import ScoredImages, table_in
from capsight.evaluation.metrics import FORMAT, bounds
from capsight.evaluation.results import Records, with_bounds
from capsight.evaluation.roc import AT_SPECIFICITY
from capsight.evaluation.scoring import Scored, drawn, measured, paired
from capsight.evaluation.tally import Metrics
from capsight.evaluation.videos.pairing import GivenTruth
from capsight.evaluation.videos.scoring import ScoredVideos
from capsight.evaluation.videos.wording import HEADLINES
from capsight.evaluation.wording import OVERALL, RATES

Keys = tuple[str, ...]
OF_A_CLASS = RATES | {key: f"sensitivity at {p}% specificity" for key, p in AT_SPECIFICITY.items()}


@dataclass(repr=False)
class Comparison:
    metrics: Metrics  # as in comparison.json

    @property
    def models(self) -> Records:
        return self.metrics["models"]

    @property
    def differences(self) -> Records:
        return self.metrics["differences"]

    @property
    def froc(self) -> Records:
        return self.metrics["froc"]


def compare(
    results: Paths,
    out: AnyPath | None = None,
    *,
    truth: AnyPath | None = None,
    own_classes: bool = False,
    force: bool = False,
) -> Comparison:
    """Each result is a folder made by `evaluate`; or, with `truth`, what `score` takes."""
    paths = _named(as_paths(results))
    if out is not None:
        check_folder(Path(out), report.FILES, force)
    given = GivenTruth(_stated_truth(paths) if truth is None else Path(truth), own_classes)
    whole = {name: paired([path], given) for name, path in paths.items()}
    images = {name: each for name, each in whole.items() if isinstance(each, ScoredImages)}
    videos = {name: each for name, each in whole.items() if isinstance(each, ScoredVideos)}
    if images and videos:
        raise InputError(
            f"{min(videos)} holds whole recordings, and {min(images)} single images. Compare "
            "results of one kind: `capsight scan --scores` makes a study from a table."
        )
    if truth is None:
        for name, each in images.items():
            check_stated_truth(name, each, str(given.path))
    scored: Mapping[str, Scored]
    scored, dropped = shared_videos(videos) if videos else shared_images(images)
    metrics = {
        "format": FORMAT,
        **_compared(scored),
        "complete": not dropped and all(each.complete for each in whole.values()),
        "notes": [*dropped, *_notes(paths, whole)],
    }
    if out is not None:
        report.write(Path(out), metrics, {name: s.frame_tally for name, s in scored.items()})
    return Comparison(metrics)


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    """Each by its own name, after as many of its folders as tell it from the others."""
    places = [path.resolve() for path in paths]
    if len(set(places)) < max(len(places), 2):
        raise InputError("Name two or more results to compare, each once.")
    depths = [1] * len(places)
    while True:
        names = [Path(*p.parts[-n:]).as_posix() for p, n in zip(places, depths, strict=True)]
        counts = Counter(names)
        if len(counts) == len(names):
            return dict(zip(names, paths, strict=True))
        depths = [n + (counts[name] > 1) for n, name in zip(depths, names, strict=True)]


def _stated_truth(paths: Mapping[str, Path]) -> Path:
    for table in filter(Path.is_file, map(table_in, paths.values())):
        with suppress(NoHeader):
            read_rows(table, ["path", "truth", "label", "abnormality"])
            return table
    raise InputError(
        f"None of {', '.join(map(str, paths.values()))} is a folder made by `capsight evaluate`, "
        "which holds its truth. Check the names, or add --truth."
    )


def _compared(scored: Mapping[str, Scored]) -> Metrics:
    values = {name: measured(each) for name, each in scored.items()}
    draws = {name: drawn(each) for name, each in scored.items()}
    first = next(iter(scored.values())).frame_tally
    titles = {
        keys: title
        for keys, title in _titles(next(iter(values.values())))
        if any(_at(each, keys) is not None for each in values.values())
    }
    if len({frozenset(each.frame_tally.rocs) for each in scored.values()}) > 1:
        titles.pop(("auc",), None)  # The means would be over different classes.
    models = [{"model": name, "n": each["n"]} for name, each in values.items()]
    for row in models:
        for keys in titles:
            value, resampled = (_at(each[row["model"]], keys) for each in (values, draws))
            row |= with_bounds(".".join(keys), value, bounds(resampled))
    differences = []
    for against, model in combinations(scored, 2):
        for keys in titles:
            value, resampled = (_less(e[model], e[against], keys) for e in (values, draws))
            pair = {"model": model, "against": against, "metric": ".".join(keys)}
            differences.append(pair | with_bounds("difference", value, bounds(resampled)))
    return {
        "n": models[0]["n"],
        "groups": first.groups,
        "titles": {".".join(keys): title for keys, title in titles.items()},
        "models": models,
        "differences": differences,
        "froc": [
            {"model": name, **point}
            for name, each in values.items()
            for point in each.get("lesions", {}).get("froc", ())
        ],
    }


def _titles(metrics: Metrics) -> Iterator[tuple[Keys, str]]:
    if "lesions" in metrics:
        yield from HEADLINES.items()
        for name in metrics["lesions"]["per_class"]:
            yield ("lesions", "per_class", name, "sensitivity"), f"lesions found, {name}"
    yield from (((key,), title) for key, title in OVERALL.items())
    for key, title in OF_A_CLASS.items():
        yield ("any_lesion", key), f"any lesion: {title}"
    for name, (key, title) in product(metrics["per_class"], OF_A_CLASS.items()):
        if name != NORMAL:
            yield ("per_class", name, key), f"{name}: {title}"


def _at(metrics: Metrics | None, keys: Keys) -> Any:
    return metrics and reduce(getitem, keys, metrics)


def _less(one: Metrics | None, other: Metrics | None, keys: Keys) -> Any:
    mine, theirs = _at(one, keys), _at(other, keys)
    return None if mine is None or theirs is None else mine - theirs


def _notes(paths: Mapping[str, Path], scored: Mapping[str, Scored]) -> Iterator[str]:
    """With `evaluate`'s own, such as that a model was trained on the tested frames."""
    whose: dict[str, list[str]] = {}
    for name, each in scored.items():
        notes = [*each.left_out(), *each.notes()]
        with suppress(OSError, ValueError, KeyError, TypeError):
            notes += json.loads(table_in(paths[name]).with_name("metrics.json").read_bytes())[
                "notes"
            ]
        for note in dict.fromkeys(notes):
            whose.setdefault(note, []).append(name)
    for note, names in whose.items():
        yield note if len(names) == len(scored) else f"{', '.join(names)}: {note}"
