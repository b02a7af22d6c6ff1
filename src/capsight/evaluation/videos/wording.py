"""The metrics by lesion and by patient, in words and rows."""

from capsight.evaluation.tally import Metrics
from capsight.evaluation.videos.counts import AT_FALSE_FINDINGS, FALSE_FINDINGS
from capsight.evaluation.wording import aligned, with_interval

HEADLINES: dict[tuple[str, ...], str] = {
    ("lesions", "sensitivity"): "lesions found",
    ("lesions", "false_findings_per_study"): "false findings per study",
    **{
        ("lesions", AT_FALSE_FINDINGS, str(n)): f"lesions found, at {n} false per study"
        for n in FALSE_FINDINGS
    },
    ("patients", "sensitivity"): "patients with a lesion found",
    ("patients", "specificity"): "normal patients with no finding",
    ("frames_to_see", "share"): "share of frames to see",
}


def lesions_as_text(metrics: Metrics) -> str:
    lesions, patients = metrics["lesions"], metrics["patients"]
    counts = (
        f"Studies: {len(metrics['per_study']):,}. Patients: {patients['n']:,} "
        f"({patients['with_lesions']:,} with lesions, {patients['normal']:,} known to be normal). "
        f"Lesions: {lesions['n']:,} ({lesions['found']:,} found)."
    )
    overall = [[name, with_interval(metrics, *keys)] for keys, name in HEADLINES.items()]
    classes = [
        [
            name,
            c["n"],
            c["found"],
            with_interval(metrics, "lesions", "per_class", name, "sensitivity"),
        ]
        for name, c in lesions["per_class"].items()
    ]
    tables = (
        (["figure", "value (95% interval)"], overall),
        (["class", "lesions", "found", "sensitivity"], classes),
    )
    return "\n\n".join([counts, *(aligned(header, rows) for header, rows in tables if rows)])
