"""Cross-validating one choice of features, classifier and classes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from capsight.detector import NORMAL
from capsight.evaluation.metrics import Figures, measure
from capsight.experiments.bench import Bench, Extractor, Features, Matrix, NotMeasurable
from capsight.experiments.cache import Arrays
from capsight.experiments.classifiers import CLASSIFIERS, HIERARCHY
from capsight.experiments.regions import Regions
from capsight.experiments.splits import Chosen, Indexes, Split
from capsight.parallel import default_workers, in_order

MOST_FITS_AT_ONCE = 4  # each holds a kernel matrix of hundreds of megabytes
POSITIVE = "positive"  # in a two-class problem, where the other side is called normal
Names = NDArray[np.str_]


@dataclass(frozen=True)
class Trial:
    features: Features
    classifier: str = HIERARCHY
    sides: tuple[tuple[str, ...], tuple[str, ...]] | None = None  # positive and negative classes

    def truth(self, labels: Names) -> Names:
        """Each frame's class in this trial, or "" if it takes no part."""
        if self.sides is None:
            return labels
        return np.select([np.isin(labels, side) for side in self.sides], [POSITIVE, NORMAL], "")


METHOD = Trial(Regions())


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the tested frames were called, or the reason why there are none."""

    frames: Indexes
    truth: Names
    labels: Names
    scores: Matrix | None = None  # a column for each class; only the method has them
    reason: str = ""

    def figures(self) -> Figures | None:
        return None if self.reason else measure(self.truth, self.labels)


def cross_validate(bench: Bench, trial: Trial, *splits: Split) -> list[Outcome]:
    prepare = cache(lambda: trial.features.prepare(bench))
    truth, settings = trial.truth(bench.labels), bench.settings
    classifier = CLASSIFIERS[trial.classifier]
    svm = (settings.tune or (settings.cost, settings.width)) if classifier.hierarchy else None
    key = trial, classifier.about, svm, settings.seed, settings.bank_size

    def outcome(split: Split) -> Outcome:
        try:
            tested = _tested(bench, truth, split, trial)
            found = bench.cache.get(
                (*key, split.folds, split.groups),
                lambda: _predict(bench, trial, split, prepare(), tested),
            )
        except NotMeasurable as cause:
            return Outcome(np.arange(0), truth[:0], truth[:0], reason=str(cause))
        return Outcome(tested, truth[tested], found["labels"], found.get("scores"))

    return list(map(outcome, splits))


def _tested(bench: Bench, truth: Names, split: Split, trial: Trial) -> Indexes:
    tested = np.flatnonzero((split.folds >= 0) & (truth != ""))
    for side in trial.sides or (bench.diseases, [NORMAL]):
        if not np.isin(bench.labels, side).any():
            raise NotMeasurable(f"the data has no {' or '.join(side)}")
        if not np.isin(bench.labels[tested], side).any():
            unit = "frame" if split.groups is None else "group"
            raise NotMeasurable(f"no {unit} of {' or '.join(side)} can be held out")
    return tested


def _predict(
    bench: Bench, trial: Trial, split: Split, extract: Extractor, tested: Indexes
) -> Arrays:
    truth, classifier = trial.truth(bench.labels), CLASSIFIERS[trial.classifier]
    involved = truth != ""
    labels, scores = truth.copy(), np.zeros((len(truth), len(bench.classes)))

    def test_fold(training: Chosen) -> None:
        features, train, test = extract(training), training & involved, ~training & involved
        options = {}
        if classifier.hierarchy and split.groups is not None:
            options["last__groups"] = split.groups[train]
        pipeline = classifier.build(bench.settings, features.shape[1])
        try:
            pipeline.fit(features[train], truth[train], **options)
            labels[test] = pipeline.predict(features[test])
        except ValueError as error:  # such as fewer frames than neighbors
            raise NotMeasurable(f"the classifier failed ({error})") from error
        if trial == METHOD:
            scores[test] = pipeline.predict_proba(features[test])

    parts = [part for part in split.training_parts() if (~part & involved).any()]
    list(in_order(test_fold, parts, min(bench.workers or default_workers(), MOST_FITS_AT_ONCE)))
    return {"labels": labels[tested]} | ({"scores": scores[tested]} if trial == METHOD else {})
