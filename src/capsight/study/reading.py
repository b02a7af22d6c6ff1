"""The model's findings and the reader's decisions, side by side."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict

from capsight.study.decisions import UNREVIEWED, Decision, Proposal
from capsight.study.folder import Study


def proposals(study: Study) -> list[Decision]:
    """The model's findings as decisions still to be made, most suspicious first.

    A finding's id comes from its content, so that two tabs decide on the same thing.
    """
    return [
        Decision(
            id=f"{found.label}:{found.first_frame}-{found.last_frame}",
            status=UNREVIEWED,
            label=found.label,
            first_frame=found.first_frame,
            last_frame=found.last_frame,
            key_frame=found.key_frame,
            proposal=Proposal(**asdict(found)),
        )
        for found in study.findings()
    ]


def settled(findings: Iterable[Decision], decisions: Iterable[Decision]) -> set[str]:
    """The ids of the findings that a decision stands in for.

    After a rescan the findings are new. One is settled only if a verdict on the same disease
    holds every one of its frames: to show a finding twice is safer than to hide it.
    """
    stored, judged = set(), defaultdict(list)
    for decision in decisions:
        stored.add(decision.id)
        for run in (decision, decision.proposal):
            if run and decision.status != UNREVIEWED:
                judged[run.label].append((run.first_frame, run.last_frame))
    return {
        finding.id
        for finding in findings
        if finding.id in stored
        or any(
            a <= finding.first_frame and finding.last_frame <= b for a, b in judged[finding.label]
        )
    }
