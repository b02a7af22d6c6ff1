"""The findings of some studies, with what their readers decided, as one table."""

import math
from collections.abc import Sequence
from pathlib import Path

from capsight.errors import InputError
from capsight.export.dataset import Exported
from capsight.files import refuse_existing, write_csv
from capsight.progress import Progress
from capsight.study.folder import Study
from capsight.study.reading.reading import Reading
from capsight.study.summary import warnings

DECIDED = ("status", "label", "first_frame", "last_frame", "key_frame")
DESCRIBED = ("model_label", "term", "grade", "size", "note", "reader")


def export_findings(
    studies: Sequence[Study], out: Path, force: bool, progress: Progress
) -> Exported:
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out}: findings are written as CSV. End its name in .csv.")
    refuse_existing(out, force)
    rows, remarks = [], []
    for done, study in enumerate(studies, 1):
        name = study.path.resolve().name
        with Reading(study) as reading:
            state = reading.state()
        times = {f: s for f, s in enumerate(state.time.seconds.tolist()) if not math.isnan(s)}
        for found in state.findings:
            rows.append(
                [
                    *(name, *(getattr(found, column) for column in DECIDED)),
                    times.get(found.key_frame),
                    found.proposal and found.proposal.score,
                    *(getattr(found, column) for column in DESCRIBED),
                ]
            )
        remarks += [f"{name}: {warning}" for warning in warnings(study)]
        progress("Studies", done, len(studies))
    write_csv(out, ["study", *DECIDED, "time_s", "score", *DESCRIBED], rows)
    return Exported(out, remarks, all(study.complete for study in studies))
