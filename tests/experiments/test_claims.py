import numpy as np
import pytest

from capsight.experiments import paper
from capsight.experiments.claims import CLAIMS, judged
from capsight.experiments.results import SPLITS, Result
from capsight.experiments.tables import TABLES, Row
from capsight.experiments.trials import METHOD, Outcome

GROUPS = np.arange(200) // 20


def result(name, wrong):
    labels = np.where(np.isin(np.arange(200), wrong), "ulcer", "normal")
    outcome = Outcome(np.arange(200), np.full(200, "normal"), labels)
    return Result(Row((name,), METHOD), dict.fromkeys(SPLITS, outcome))


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict"),
    [
        ([], range(0, 200, 10), "held: +10.0 (+10.0 to +10.0)"),
        (range(0, 200, 10), [], "failed: -10.0 (-10.0 to -10.0)"),
        ([], range(20), "undecided: +10.0 (+0.0 to"),  # the same lead, but all from one group
    ],
)
def test_a_claim_holds_only_if_its_lead_holds_across_groups(ours, theirs, verdict):
    rows = [result("the method", list(ours)), result("whole frame", list(theirs))]
    verdicts = {claim: unseen for claim, _, unseen in judged({3: rows}, GROUPS)}
    assert verdicts["Regions beat the whole frame"].startswith(verdict)
    assert verdicts["PDFs beat counts"] == "not measurable"


def test_each_of_the_papers_rows_is_one_of_ours(bench):
    for number, table in TABLES.items():
        assert set(paper.FIGURES[number]) - {row.name for row in table.rows(bench)} <= {"CNN"}


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text)
def test_each_claim_is_true_of_the_papers_own_figures(claim):
    accuracies = {name: row[0] for name, row in paper.FIGURES[claim.table].items()}
    favored = accuracies.pop(claim.favored)
    best = max(accuracies[name] for name in accuracies if claim.is_rival(name))
    assert favored + claim.allowed_loss >= best - 1e-9
