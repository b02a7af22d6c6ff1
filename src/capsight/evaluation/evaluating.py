"""The two evaluations, from samples to a folder of results."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from itertools import compress
from pathlib import Path

from capsight.datasets.digests import among_digests, file_digest
from capsight.datasets.predictions import SCORE
from capsight.datasets.sample import Sample, groups_by_label
from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.evaluation.cross_validation import cross_validate
from capsight.evaluation.inference import FramePrediction, damaged_frames, predict_samples
from capsight.evaluation.metrics import FORMAT, NO_GROUPS, Metrics
from capsight.evaluation.report import write_report
from capsight.evaluation.splits import Split
from capsight.evaluation.summary import diseases_of, summarize
from capsight.files import refuse_existing, write_csv, write_json
from capsight.labels import spelled_as
from capsight.models.model import Model
from capsight.progress import Progress, silent
from capsight.settings import Settings

UNFINISHED = ".unfinished-folds"


def check_folder(out: Path, force: bool) -> None:
    """Stop now, and not after hours of training, if the results could not be written."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder for the results.")
    for name in ("metrics.json", "report.html", "predictions.csv"):
        refuse_existing(out / name, force)


def evaluate_method(
    samples: Sequence[Sample],
    split: Split,
    settings: Settings,
    out: Path,
    progress: Progress = silent,
    datasets: Sequence[Path] = (),
) -> Metrics:
    """Cross-validate. After an interruption, the same call goes on from the unfinished fold."""
    (out / UNFINISHED).mkdir(parents=True, exist_ok=True)
    damaged = damaged_frames(samples, progress)
    tested = cross_validate(samples, damaged, split, settings, out / UNFINISHED, progress)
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
    metrics = _write(out, tested, facts, notes, settings.seed, progress)
    shutil.rmtree(out / UNFINISHED)
    return metrics


def evaluate_model(
    samples: Sequence[Sample],
    model: Model,
    out: Path,
    seed: int = 0,
    progress: Progress = silent,
    datasets: Sequence[Path] = (),
) -> Metrics:
    """Test a trained model on every frame."""
    out.mkdir(parents=True, exist_ok=True)
    names = {label: spelled_as(label, model.diseases) for label in {s.label for s in samples}}
    samples = [replace(sample, label=names[sample.label]) for sample in samples]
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
    return _write(out, tested, facts, notes, seed, progress)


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


def _write(
    out: Path,
    tested: Sequence[FramePrediction],
    facts: Metrics,
    notes: list[str],
    seed: int,
    progress: Progress,
) -> Metrics:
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
    metrics["per_class"] |= dict.fromkeys(facts["not_measurable"], untested)
    write_report(out / "report.html", metrics, tested)
    _write_predictions(out / "predictions.csv", tested, metrics["diseases"])
    write_json(out / "metrics.json", metrics)
    return metrics


def _write_predictions(
    path: Path, tested: Sequence[FramePrediction], diseases: Sequence[str]
) -> None:
    distinct = len({frame.sample.name for frame in tested}) == len(tested)  # across datasets
    header = ["path", "truth", "group", "fold", "label", "abnormality"]
    rows = (
        [
            t.sample.name if distinct else str(t.sample.path.absolute()),
            *(t.sample.label, t.sample.group, t.sample.fold, t.label, t.abnormality),
            *(t.scores.get(d, 0.0 if t.scores else None) for d in diseases),
        ]
        for t in tested
    )
    write_csv(path, [*header, *(SCORE + disease for disease in diseases)], rows)
