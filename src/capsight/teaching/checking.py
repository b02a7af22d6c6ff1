"""Trying a lesson on decisions that it did not see."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from capsight.errors import InputError
from capsight.teaching.cases import Case
from capsight.teaching.learning import Knowledge, learn_false_alarms, learn_lesions

FOLDS = 5
REACHES = (1.0, 0.7, 0.4, 0.2)  # tried in turn, until quieting costs no lesion


@dataclass(frozen=True)
class Outcome:
    """The diseases reported in any frame of one decision."""

    case: Case  # its first
    before: set[str]
    after: set[str]

    @property
    def lost(self) -> bool:
        """Also if the lesion had been reported only under another name."""
        label = self.case.label
        gone = label in self.before - self.after or (bool(self.before) and not self.after)
        return self.case.accepted and gone


def learn_safely(
    before: Knowledge, cases: Sequence[Case]
) -> tuple[Knowledge, list[Outcome], float]:
    """What all the cases teach, how each decision fared when held out, and the reach used."""
    decisions: dict[object, list[Case]] = defaultdict(list)
    for case in cases:
        decisions[case.finding].append(case)
    everything = list(decisions.values())
    first = {frames[0].finding: _alarms(before, frames) for frames in everything}
    trials = [
        ([case for case in cases if case.finding not in names], [decisions[n] for n in names])
        for names in _folds(everything)
    ]
    trials.append((list(cases), everything))
    with_lesions = [learn_lesions(before, taught) for taught, _ in trials]

    for reach in REACHES:
        outcomes = []
        for (taught, tested), knowledge in zip(trials, with_lesions, strict=True):
            after = learn_false_alarms(knowledge, taught, reach)
            outcomes += [Outcome(d[0], first[d[0].finding], _alarms(after, d)) for d in tested]
        lost = [outcome.case for outcome in outcomes if outcome.lost]
        if not lost:
            return after, outcomes[: len(everything)], reach
    raise InputError(
        f"Refused, and nothing was written: the new model would lose confirmed lesions such as "
        f"the {lost[0].label} in {lost[0].place}. It looks too much like a finding that was "
        "decided otherwise. Check those decisions, or teach without that study."
    )


def _alarms(knowledge: Knowledge, frames: Sequence[Case]) -> set[str]:
    return set().union(*map(knowledge.alarms, frames))


def _folds(decisions: Sequence[Sequence[Case]]) -> list[dict[object, None]]:
    """Each kind of decision is cut into consecutive blocks, so that neighbors leave together."""
    kinds = defaultdict(list)
    for case, *_ in decisions:
        kinds[case.accepted, case.label].append(case.finding)
    folds: list[dict[object, None]] = [{} for _ in range(FOLDS)]
    for shift, names in enumerate(kinds.values()):
        for number, name in enumerate(names):
            folds[(shift + number * FOLDS // len(names)) % FOLDS][name] = None
    return [fold for fold in folds if fold]
