from dataclasses import replace

import pytest

from capsight.study.decisions import Decision, Proposal
from capsight.study.reading import settled

REJECTED = Decision("old", "rejected", "ulcer", 10, 20, 15, Proposal("ulcer", 10, 20, 15, 0.9))


@pytest.mark.parametrize(
    ("decision", "label", "first", "last", "hidden"),
    [
        (REJECTED, "ulcer", 12, 20, True),
        (REJECTED, "ulcer", 12, 21, False),  # a frame that the reader never judged
        (REJECTED, "bleeding", 12, 18, False),
        (replace(REJECTED, status="unreviewed", note="unsure"), "ulcer", 12, 18, False),
        (replace(REJECTED, status="accepted", label="erosion"), "ulcer", 12, 18, True),
    ],
)
def test_a_new_finding_is_hidden_only_by_a_verdict_on_all_of_it(
    decision, label, first, last, hidden
):
    finding = Decision("new", "unreviewed", label, first, last, first)
    assert settled([finding], [decision]) == ({"new"} if hidden else set())
