"""The two evaluations, from samples to a folder of results."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from importlib.metadata import version
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

from capsight.datasets.digests import among_digests, file_digest
from capsight.datasets.predictions import SCORE
from capsight.datasets.reading import read_datasets
from capsight.datasets.sample import Sample, groups_by_label
from capsight.detector import NORMAL
from capsight.evaluation.arguments import AnyPath, Paths, as_list, as_paths, check_folder
from capsight.evaluation.cross_validation import cross_validate
from capsight.evaluation.inference import FramePrediction, damaged_frames, predict_samples
from capsight.evaluation.metrics import FORMAT, NO_GROUPS, Metrics
from capsight.evaluation.report import write_report
from capsight.evaluation.results import Columns, Results
from capsight.evaluation.splits import Split, split_samples
from capsight.evaluation.summary import diseases_of, summarize
from capsight.files import write_csv, write_json
from capsight.labels import spelled_as
from capsight.models.file import load_model
from capsight.models.model import Model
from capsight.progress import Progress, silent
from capsight.settings import Settings

log = logging.getLogger(__name__)

STARTER = Path("starter")
UNFINISHED = ".unfinished-folds"


def evaluate(
    datasets: Paths,
    out: AnyPath | None = None,
    *,
    model: AnyPath | Model | None = None,
    split: str = "group",
    folds: int | None = None,
    only_fold: str | int | Iterable[str | int] | None = None,
    method: str = Settings.method,
    color_space: str = Settings.color_space,
    pdf: str = Settings.pdf,
    bank_size: int = Settings.bank_size,
    classes: str | Iterable[str] | None = None,
    leave_out: str | Iterable[str] | None = None,
    own_classes: bool = False,
    per_video: int | None = None,
    steps: int | None = Settings.steps,
    seed: int = Settings.seed,
    force: bool = False,
    progress: Progress = silent,
) -> Results:
    """Cross-validate a method, or test `model`. Without `out`, no file is kept."""
    paths, folder = as_paths(datasets), None if out is None else Path(out)
    settings = Settings(method, color_space, pdf, bank_size, seed, steps)
    only = list(map(str, as_list(only_fold)))
    if folder:
        check_folder(folder, ("metrics.json", "report.html", "predictions.csv"), force)
    samples = read_datasets(
        paths,
        classes=",".join(as_list(classes)),
        leave_out=as_list(leave_out),
        damaged_ok=True,
        own_classes=own_classes,
        per_video=per_video,
    )
    if model is None:
        chosen = split_samples(samples, split.lower(), folds, seed, only)
        return evaluate_method(samples, chosen, settings, folder, progress, paths)
    if settings != Settings(seed=seed) or split != "group" or folds or only:
        log.warning(
            "A given model is tested on every frame: the split and training options do nothing."
        )
    if not isinstance(model, Model):
        model = load_model(
            None if Path(model) == STARTER and not STARTER.is_file() else Path(model)
        )
    return evaluate_model(samples, model, folder, seed, progress, paths)


def evaluate_method(
    samples: Sequence[Sample],
    split: Split,
    settings: Settings,
    out: Path | None,
    progress: Progress = silent,
    datasets: Sequence[Path] = (),
) -> Results:
    """Cross-validate. After an interruption, the same call goes on from the unfinished fold."""
    if out:
        (out / UNFINISHED).mkdir(parents=True, exist_ok=True)
    damaged = damaged_frames(samples, progress)
    with nullcontext(out / UNFINISHED) if out else TemporaryDirectory() as kept:
        tested = cross_validate(samples, damaged, split, settings, Path(kept), progress)
    notes = [*split.notes, *_copy_notes(samples, split)]
    notes += (
        f"The class {label} is not measurable: {cause}. It stays in training, and the averages "
        "leave it out."
        for label, cause in split.not_measurable.items()
    )
    facts = {
        "datasets": [path.resolve().name for path in datasets],
        "split": split.kind,
        "unseen_groups": split.unseen_groups,
        "settings": {k: v for k, v in asdict(settings).items() if k != "checkpoints"},
        "only_trained_on": len(samples) - len(tested),
        "not_measurable": list(split.not_measurable),
        "damaged": [sample.name for sample in compress(samples, damaged)],
    }
    results = _results(out, tested, facts, notes, settings.seed, progress)
    if out:
        shutil.rmtree(out / UNFINISHED)
    return results


def evaluate_model(
    samples: Sequence[Sample],
    model: Model,
    out: Path | None,
    seed: int = 0,
    progress: Progress = silent,
    datasets: Sequence[Path] = (),
) -> Results:
    """Test a trained model on every frame."""
    if out:
        out.mkdir(parents=True, exist_ok=True)
    labels = {label for sample in samples for label in sample.labels}
    names = {label: spelled_as(label, model.diseases) for label in labels}
    samples = [
        replace(s, label=names[s.label], other_labels=tuple(names[n] for n in s.other_labels))
        for s in samples
    ]
    damaged = damaged_frames(samples, progress)
    tested = predict_samples(model, samples, progress)
    digests = model.card["training"].get("frame_digests")
    seen = sum(among_digests(samples, digests)) if digests else None
    notes = [_training_note(samples, model, seen)]
    if unknown := sorted(set(names.values()) - {*model.diseases, NORMAL}):
        notes.append(
            f"The model was never taught {', '.join(unknown)}. Those frames count as mistakes, "
            "except in `any lesion`; --classes leaves them out."
        )
    facts = {
        "datasets": [path.resolve().name for path in datasets],
        "split": None,
        "model": {"fingerprint": model.fingerprint, "method": model.card["method"]},
        "trained_on": seen,
        "not_measurable": [],
        "damaged": [sample.name for sample in compress(samples, damaged)],
    }
    return _results(out, tested, facts, notes, seed, progress)


def _training_note(samples: Sequence[Sample], model: Model, seen: int | None) -> str:
    if seen:
        return (
            f"The model was trained on {seen:,} of these {len(samples):,} frames, so the figures "
            "are inflated, and say nothing of new patients. Test it on other frames, or "
            "cross-validate by leaving out --model."
        )
    sources = sorted({s.source for s in samples if s.source} & {*model.card["training"]["sources"]})
    return " ".join(
        [
            "The model may have been trained on these frames."
            if seen is None
            else "None of these files was among the model's training frames.",
            *([f"It was trained on the same source ({', '.join(sources)})."] * bool(sources)),
            "If it saw copies of them, or other frames of their patients, the result is inflated.",
        ]
    )


def _copy_notes(samples: Sequence[Sample], split: Split) -> Iterator[str]:
    copies = defaultdict(list)
    for sample, fold in zip(samples, split.folds, strict=True):
        copies[file_digest(sample.path)].append(fold)
    spread = [folds for folds in copies.values() if len(set(folds)) > 1]
    if leaked := sum(fold is not None for folds in spread for fold in folds):
        yield (
            f"{leaked:,} tested frames have an identical file in training, which inflates the "
            "result. `capsight audit` lists them."
        )


def _one_group_notes(tested: Sequence[FramePrediction]) -> Iterator[str]:
    groups = groups_by_label(frame.sample for frame in tested)
    if lone := [label for label, names in groups.items() if len(names) == 1 and None not in names]:
        yield (
            f"The tested frames of {', '.join(sorted(lone))} come from one group"
            f"{' each' * (len(lone) > 1)}: such a class's figures describe one patient, and have "
            "no interval."
        )


def _results(
    out: Path | None,
    tested: Sequence[FramePrediction],
    facts: Metrics,
    notes: list[str],
    seed: int,
    progress: Progress,
) -> Results:
    progress("Writing the report", 0, None)
    if damaged := facts["damaged"]:
        notes.append(
            f"Damaged frames ({len(damaged):,}, such as {damaged[0]}) are not trained on, and "
            "count as mistakes where they are tested."
        )
    if facts["split"] is None and any(frame.sample.group is None for frame in tested):
        notes.append(NO_GROUPS)
    notes += _one_group_notes(tested)
    metrics = {"format": FORMAT, "capsight": version("capsight"), "notes": notes, **facts}
    metrics |= {"diseases": diseases_of(tested), **summarize(tested, seed)}
    untested = dict.fromkeys(next(iter(metrics["per_class"].values()))) | {"n": 0}
    for name in facts["not_measurable"]:
        metrics["per_class"].setdefault(name, untested)
    columns = _predictions(tested, metrics["diseases"])
    if out:
        write_report(out / "report.html", metrics, tested)
        write_csv(out / "predictions.csv", list(columns), zip(*columns.values(), strict=True))
        write_json(out / "metrics.json", metrics)
    return Results(metrics, columns.copy)


def _predictions(tested: Sequence[FramePrediction], diseases: Sequence[str]) -> Columns:
    samples = [frame.sample for frame in tested]
    distinct = len({sample.name for sample in samples}) == len(samples)  # across datasets
    return {
        "path": [s.name if distinct else str(s.path.absolute()) for s in samples],
        "truth": ["; ".join(sample.labels) for sample in samples],
        "group": [sample.group for sample in samples],
        "fold": [sample.fold for sample in samples],
        "label": [frame.label for frame in tested],
        "abnormality": [frame.abnormality for frame in tested],
        **{
            SCORE + d: [t.scores.get(d, 0.0 if t.scores else None) for t in tested]
            for d in diseases
        },
    }
