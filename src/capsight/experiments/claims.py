"""The paper's claims, each judged by a rule that is fixed before the results are known."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from capsight.evaluation.metrics import RESAMPLES
from capsight.evaluation.wording import NOT_MEASURABLE
from capsight.experiments import paper
from capsight.experiments.classifiers import HIERARCHY
from capsight.experiments.results import SPLITS, Result
from capsight.experiments.splits import Indexes
from capsight.experiments.trials import Outcome

RULE = (
    "The lead is the favored row's accuracy less that of its best rival here, in points. Its 95% "
    "interval comes from resampling whole groups. A claim held if the interval lies above zero, "
    "failed if it lies below, and is otherwise undecided. The intervals are not widened for the "
    "number of comparisons, and they leave out the luck of the seed."
)
METHOD_IN_RGB = "the method in RGB"
_FEW_MASKS = paper.FIGURES[3]["the method"][0] - paper.FIGURES[3]["3 masks per disease"][0]


@dataclass(frozen=True)
class Claim:
    text: str
    table: int
    favored: str
    is_rival: Callable[[str], bool]
    allowed_loss: float = 0.0  # in points


CLAIMS = (
    Claim("YIQ with the normal PDF is the best of the 42", 1, "YIQ normal", lambda name: True),
    Claim("YIQ beats RGB", 1, "YIQ normal", "RGB normal".__eq__),
    Claim("In RGB, the normal PDF is the best", 1, "RGB normal", lambda name: "RGB" in name),
    Claim("The hierarchy is the best classifier", 2, HIERARCHY, lambda name: True),
    Claim("Regions beat the whole frame", 3, "the method", "whole frame".__eq__),
    Claim("PDFs beat counts", 3, "the method", "counts".__eq__),
    Claim("PDFs beat statistics", 3, "the method", "statistics".__eq__),
    Claim("Pixels beat block means", 3, "the method", "block means".__eq__),
    Claim("PCA costs accuracy", 3, "the method", "PCA".__eq__),
    Claim(
        f"Three masks per disease cost at most {_FEW_MASKS:.2f} points",
        3,
        "3 masks per disease",
        "the method".__eq__,
        _FEW_MASKS,
    ),
    Claim(
        "The method beats the five earlier methods",
        4,
        METHOD_IN_RGB,
        lambda name: name != "CNN" and not name.startswith("the method"),
    ),
    Claim("The method beats a CNN", 4, METHOD_IN_RGB, "CNN".__eq__),
)


def judged(results: Mapping[int, Sequence[Result]], groups: Indexes) -> Iterator[list[str]]:
    """Each claim that the tables at hand bear on, and its verdict on each split."""
    for claim in CLAIMS:
        rows = {result.row.name: result.outcomes for result in results.get(claim.table, ())}
        if claim.favored in rows:
            yield [claim.text, *(_verdict(claim, rows, split, groups) for split in SPLITS)]
    if 5 in results and 6 in results:
        verdicts = (_svm_mostly_best(results[5], results[6], split) for split in SPLITS)
        yield ["The SVM is the best in most two-class problems (a plain count)", *verdicts]


def lead(ours: Outcome, theirs: Outcome, groups: Indexes) -> tuple[float, float, float]:
    """In points of accuracy on the same frames: the difference, and its 95% interval."""
    codes = np.unique(groups[ours.frames], return_inverse=True)[1]
    gains = np.bincount(codes, 100.0 * (ours.labels == ours.truth))
    gains -= np.bincount(codes, 100.0 * (theirs.labels == theirs.truth))
    sizes = np.bincount(codes)
    if len(sizes) < 2:
        return gains[0] / sizes[0], -100.0, 100.0
    draws = np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes)))
    low, high = np.percentile(gains[draws].sum(axis=1) / sizes[draws].sum(axis=1), [2.5, 97.5])
    return gains.sum() / sizes.sum(), low, high


def _accuracy(outcome: Outcome) -> float:
    return float(np.mean(outcome.labels == outcome.truth))


def _verdict(
    claim: Claim, rows: Mapping[str, Mapping[str, Outcome]], split: str, groups: Indexes
) -> str:
    measured = {name: each[split] for name, each in rows.items() if not each[split].reason}
    ours = measured.pop(claim.favored, None)
    rivals = list(filter(claim.is_rival, measured))
    if ours is None or not rivals:
        return NOT_MEASURABLE
    best = max(rivals, key=lambda name: _accuracy(measured[name]))
    points, low, high = lead(ours, measured[best], groups)
    bar = -claim.allowed_loss
    word = "held" if low > bar else "failed" if high < bar else "undecided"
    against = f" against {best}" if len(rivals) > 1 else ""
    return f"{word}: {points:+.1f} ({low:+.1f} to {high:+.1f}){against}"


def _svm_mostly_best(svms: Sequence[Result], others: Sequence[Result], split: str) -> str:
    wins = []
    for svm in svms:
        rivals = [r.outcomes[split] for r in others if r.row.names[0] == svm.row.name]
        accuracies = [_accuracy(rival) for rival in rivals if not rival.reason]
        if accuracies and not svm.outcomes[split].reason:
            wins.append(_accuracy(svm.outcomes[split]) > max(accuracies))
    if not wins:
        return NOT_MEASURABLE
    return (
        f"{'held' if 2 * sum(wins) > len(wins) else 'failed'}: best in {sum(wins)} of {len(wins)}"
    )
