"""What a report says, whatever its format."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version

import numpy as np

from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.reports import notices
from capsight.reports.details import patient_details
from capsight.reports.entries import Entry, entry, place
from capsight.reports.notices import Facts, any_of, counted
from capsight.reports.overview import Overview, overview
from capsight.study.decisions import ACCEPTED, REJECTED, UNREVIEWED, Decision, stored_decisions
from capsight.study.folder import Study
from capsight.study.journal import open_journal
from capsight.study.landmarks import LANDMARKS, clock, stored_landmarks, transits
from capsight.study.pictures import Pictures
from capsight.study.reading import proposals, settled
from capsight.study.table import Table

UNREVIEWED_SHOWN = 20  # the highest scores; the rest are counted


@dataclass(frozen=True)
class Report:
    title: str
    byline: str
    warnings: list[str]
    summary: Facts
    overview: Overview
    passage: Facts  # landmarks and transit times
    confirmed: list[Entry]  # in the order of their frames
    unreviewed_notice: str
    unreviewed: list[Entry]  # most suspicious first
    model: Facts


def gather(study: Study, pictures: Pictures, details: bool) -> Report:
    table = study.table()
    if not len(table.label):
        raise InputError(f"{study.path} holds no frames yet. Run its scan again to finish it.")
    with open_journal(study.path) as journal:
        decisions, landmarks = list(stored_decisions(journal).values()), stored_landmarks(journal)
    confirmed = sorted((d for d in decisions if d.status == ACCEPTED), key=lambda d: d.key_frame)
    rejected = [d for d in decisions if d.status == REJECTED and d.label != NORMAL]
    found = proposals(study)
    done = settled(found, decisions)
    untouched = [finding for finding in found if finding.id not in done]
    annotated = [d for d in decisions if d.status == UNREVIEWED]  # a note, but no verdict
    unreviewed = annotated + untouched
    shown = annotated + untouched[:UNREVIEWED_SHOWN]
    return Report(
        title="Capsule endoscopy report",
        byline=f"{notices.NOT_A_DEVICE} Written by capsight {version('capsight')} on "
        f"{datetime.now():%Y-%m-%d}.",
        warnings=notices.scan_warnings(study),
        summary=[
            *(patient_details(study, pictures) if details else []),
            ("Scanned", f"{_length(table)}, for {any_of(study.diseases)} only"),
            ("Confirmed", _tally(confirmed)),
            ("Not reviewed", _tally(unreviewed)),
            ("Rejected", _tally(rejected)),
            *notices.coverage(table),
        ],
        overview=overview(table, [d.key_frame for d in confirmed], landmarks),
        passage=[
            *(
                (title, place(table, landmarks[name]) if name in landmarks else "not set")
                for name, title in LANDMARKS.items()
            ),
            *((transit.name, str(transit)) for transit in transits(landmarks, table.time_s)),
        ],
        confirmed=[entry(finding, table, pictures, details) for finding in confirmed],
        unreviewed_notice=_unreviewed_notice(len(unreviewed), len(shown)),
        unreviewed=[entry(finding, table, pictures, details) for finding in shown],
        model=notices.model_notes(study),
    )


def _length(table: Table) -> str:
    seconds = table.time_s[-1] - table.time_s[0]
    time = "capsule time unknown" if np.isnan(seconds) else f"{clock(seconds)} of capsule time"
    return f"{counted(len(table.label), 'frame')} ({time})"


def _tally(findings: list[Decision]) -> str:
    counts = Counter(finding.label for finding in findings).most_common()
    each = ", ".join(f"{label} {count:,}" for label, count in counts)
    return f"{counted(len(findings), 'finding')}: {each}" if findings else "none"


def _unreviewed_notice(count: int, shown: int) -> str:
    notice = f"The model proposed {counted(count, 'finding')} that nobody has accepted or rejected."
    more = f" {shown:,} follow, by score; the reading page has the other {count - shown:,}."
    return notice + (more if shown < count else "")
