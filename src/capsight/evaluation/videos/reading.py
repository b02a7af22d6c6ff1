"""A finished reading as the truth for its recording."""

from capsight.detector import NORMAL
from capsight.evaluation.lesions import covered
from capsight.evaluation.videos.naming import recording_name
from capsight.evaluation.videos.truth import Mark
from capsight.labels import plain
from capsight.study.decisions import ACCEPTED, DISMISSED, REJECTED, UNREVIEWED
from capsight.study.folder import Study
from capsight.study.reading.reading import Reading
from capsight.study.stretches import runs_of


def reading_marks(study: Study) -> list[Mark] | None:
    """None unless the report is finished, and nothing has changed since.

    A frame is normal only if the reader saw it or turned down its finding, and left no doubt on it.
    """
    if not study.record.finished:
        return None
    with Reading(study) as reading:
        state, unreadable = reading.state(), reading.table.unreadable
    if not state.signature:
        return None
    rejected, doubted = (
        covered(
            [(d.first_frame, d.last_frame) for d in state.findings if d.status in statuses],
            study.record.frames,
        )
        for statuses in ((REJECTED, DISMISSED), (ACCEPTED, UNREVIEWED))
    )
    normal, video = (state.viewed | rejected) & ~doubted & ~unreadable, recording_name(study)
    return [
        *(Mark(video, *run, NORMAL, is_range=False) for run in runs_of(normal)),
        *(
            Mark(video, d.first_frame, d.last_frame, plain(d.label), is_range=False, lesion=d.id)
            for d in state.findings
            if d.status == ACCEPTED
        ),
    ]
