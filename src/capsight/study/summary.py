"""A study in a few lines."""

from capsight.detector import THRESHOLD
from capsight.frames.source import Gap
from capsight.study.folder import TOP_FINDINGS_FILE, Study

LISTED = 5
FEWEST_FOR_A_SHARE = 20  # frames: fewer are chosen pictures, not a study


def warnings(study: Study) -> list[str]:
    """Why the lack of a finding may mean less than it seems."""
    record, table, found = study.record, study.table(), []
    if not record.finished:
        found.append(
            f"The scan is incomplete: it is not finished, and only the first {record.frames:,} "
            "frames are here. If it has stopped, resume it in the worklist, or by its command."
        )
    if record.gaps:
        gaps = [_describe(gap) for gap in record.gaps[:LISTED]]
        more = f" There are {len(record.gaps):,} gaps in all." if len(record.gaps) > LISTED else ""
        found.append(f"The scan is incomplete. {' '.join(gaps)}{more}")
    if record.unscored:
        found.append(
            f"The table of scores leaves out {record.unscored:,} of {record.frames:,} frames. They "
            "were not judged, and are marked unreadable."
        )
    unreadable = int(table.unreadable.sum())
    if unreadable - record.unscored > record.frames / 2:
        found.append(
            f"Most of this study is unreadable: {unreadable:,} of {record.frames:,} frames are "
            "damaged or show no gut. Check that it is a capsule recording."
        )
    if unsure := int(table.column("unsure").sum()):
        found.append(
            f"In {unsure:,} frame(s) the picture could not be found on the screen, so they were "
            "not judged. Look at them, or scan again with --crop."
        )
    flagged, readable = int((table.code >= 0).sum()), record.frames - unreadable
    if readable >= FEWEST_FOR_A_SHARE and flagged > readable / 2:
        found.append(
            f"This result is implausible: {flagged:,} of {readable:,} readable frames are labelled "
            "with a disease. Unless there is a very large bleed, the model does not suit this "
            "recording, and its findings and their order cannot be relied on."
        )
    return found


def summary(study: Study) -> str:
    table = study.table()
    counts = ", ".join(f"{n:,} {label}" for label, n in table.label_counts().items() if n)
    findings = study.findings()
    doubtful = sum(found.score < THRESHOLD for found in findings)
    lines = [
        *warnings(study),
        f"Frames: {study.record.frames:,} ({counts})",
        f"Normal means that none of these was found: {', '.join(study.diseases)}.",
        f"Findings: {len(findings) - doubtful:,} likely, {doubtful:,} doubtful",
    ]
    for rank, found in enumerate(findings[:LISTED], 1):
        place = span(found.first_frame, found.last_frame)
        lines.append(f"  {rank}. {found.label}, {place}, score {found.score:.2f}")
    if findings:
        lines.append(f"The top findings' pictures: {study.path / TOP_FINDINGS_FILE}")
    return "\n".join(lines)


def span(first: int, last: int) -> str:
    return f"frame {first:,}" if first == last else f"frames {first:,} to {last:,}"


def _describe(gap: Gap) -> str:
    first, last = gap.first_frame, gap.last_frame
    place = f"from frame {first:,} on" if last is None else span(first, last)
    return f"Not read, {place}: {gap.cause.rstrip('.')}."
