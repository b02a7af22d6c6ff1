"""Teaching bleeding to a network that never saw it, or any frame of its source."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.measure import Row
from benchmarks.teaching_accuracy.frames import TEST_FOLDS, Seen, untaught
from capsight.evaluation.plots import new_figure
from capsight.mlda.bank import in_turns
from capsight.models.model import Model
from capsight.teaching.cases import Case
from capsight.teaching.checking import learn_safely
from capsight.teaching.learning import Knowledge

OUTLINES = (1, 3, 10, 30)


def draw(seen: Sequence[Seen], count: int, random: np.random.Generator) -> list[Case]:
    """From each group in turn."""
    order = in_turns(random.permutation(len(seen)).tolist(), [one.sample.group for one in seen])
    return [seen[index].case for index in order[:count]]


def learning_curve(
    model: Model, seen: Sequence[Seen], draws: int, folds: Sequence[str] = TEST_FOLDS
) -> dict[int, np.ndarray]:
    """By outlines, a row for each draw: see `new_disease_rows`."""
    wce = [one for one in seen if one.sample.source == "wcebleedgen"]
    crohn = [one.case for one in seen if one.sample.source == "crohnipi"]
    tested = [one.case for one in wce if one.sample.fold in folds]
    offered = [one for one in wce if one.sample.fold not in folds]
    outlined = [one for one in offered if one.case.outline is not None]
    normal, sick = [one for one in offered if one.case.normal], [c.accepted for c in tested]
    before = untaught(model, seen)

    def others(knowledge: Knowledge) -> np.ndarray:
        """Each old disease's AUC, and then the share of their frames that is reported."""
        scores = np.array([knowledge.lessons.judge(case.sight)[2] for case in crohn])
        aucs = [
            roc_auc_score([case.label == disease for case in crohn], scores[:, number])
            for number, disease in enumerate(model.diseases)
        ]
        return np.array(
            [*aucs, np.mean([c.label in knowledge.alarms(c) for c in crohn if c.accepted])]
        )

    curve, at_first = defaultdict(list), others(before)
    for count in OUTLINES:
        for seed in range(draws):
            random = np.random.default_rng(seed)
            cases = draw(normal, 10, random) + draw(outlined, count, random)
            after = learn_safely(before, cases)[0]
            if "bleeding" not in after.diseases:
                curve[count].append((0.5, 0, 1, 0, 0))
                continue
            scores = np.array([after.lessons.judge(case.sight)[2][-1] for case in tested])
            found, lost = scores >= 0.5, at_first - others(after)
            rates = found[sick].mean(), 1 - found[np.logical_not(sick)].mean()
            curve[count].append((roc_auc_score(sick, scores), *rates, lost[:-1].max(), lost[-1]))
    return {count: np.array(rows) for count, rows in curve.items()}


def new_disease_rows(curve: dict[int, np.ndarray]) -> Iterator[Row]:
    for count, rows in curve.items():
        yield Row(f"bleeding from {count}", rows[:, 0].mean(), "AUC", "0.85" * (count == 10))
    auc, sensitivity, specificity, lost_auc, lost_share = curve[10].T
    yield Row("from 10: the worst draw", auc.min(), "AUC")
    yield Row("from 10: sensitivity", sensitivity.mean(), "")
    yield Row("from 10: specificity", specificity.mean(), "")
    yield Row("from 10: most that an old disease loses in any draw", lost_auc.max(), "AUC", "0.01")
    yield Row("from 10: sensitivity lost for the old diseases", lost_share.mean(), "")


def plot(curve: dict[int, np.ndarray], path: Path) -> None:
    figure, axes = new_figure(size=(5, 3))
    for count, rows in curve.items():
        axes.plot([count] * len(rows), rows[:, 0], ".", color="0.7")
    axes.plot(list(curve), [rows[:, 0].mean() for rows in curve.values()], "o-", label="mean")
    axes.axhline(0.85, color="0.3", linestyle=":", label="target at 10")
    axes.set(xscale="log", xlabel="outlined frames", ylabel="AUC for bleeding, unseen groups")
    axes.set_xticks(OUTLINES, map(str, OUTLINES))
    axes.minorticks_off()
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(path, metadata={"Date": None})
