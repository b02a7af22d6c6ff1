"""What every report says of the scan's and the model's limits.

Nothing here names a file, since a file's name may be the patient's.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from capsight.study.folder import Study
from capsight.study.stretches import POOR_VISIBILITY, poorly_seen
from capsight.study.summary import warnings
from capsight.study.table import Table

Facts = list[tuple[str, str]]

NOT_A_DEVICE = "Research software, not a medical device."
METHODS = {"mlda": "Color regions (M-LDA)", "network": "A lesion-map network"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def span(first: int, last: int) -> str:
    return f"frame {first:,}" if first == last else f"frames {first:,}–{last:,}"


def any_of(names: tuple[str, ...]) -> str:
    return " or ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def scan_warnings(study: Study) -> list[str]:
    """The scan's own warnings, less the causes of its gaps, which name files."""
    gaps = tuple(replace(gap, cause="damaged or missing") for gap in study.record.gaps)
    return warnings(Study(study.path, replace(study.record, gaps=gaps)))


def coverage(table: Table) -> Facts:
    def share(marked: np.ndarray) -> str:
        percent = 100 * marked.mean()
        figure = "under 0.1" if 0 < percent < 0.1 else f"{percent:.1f}"
        return f"{counted(int(marked.sum()), 'frame')} ({figure}%)"

    poor = f"judged, with under {POOR_VISIBILITY:.0%} of the wall in view"
    return [
        ("Unreadable", f"{share(table.unreadable)}: damaged or showing no gut, and not judged"),
        ("Poorly seen", f"{share(poorly_seen(table))}: {poor}"),
    ]


def viewing(viewed: NDArray[np.bool_], repeats: Sequence[tuple[int, int]]) -> str:
    """How much of the study has been on a reader's screen, outside the overview."""
    skipped = sum(int((~viewed[a : b + 1]).sum()) for a, b in repeats if viewed[a - 1])
    unseen = len(viewed) - int(viewed.sum()) - skipped
    parts = [
        f"{int(viewed.sum()):,} of {counted(len(viewed), 'frame')}",
        skipped and f"{skipped:,} more only repeat those",
        unseen and f"there is no record that anyone saw the other {unseen:,}",
    ]
    return "; ".join(part for part in parts if part)


def model_notes(study: Study) -> Facts:
    card = study.record.card
    taught = ", then taught from readers’ decisions" if card["taught"] else ""
    if card["method"] in METHODS:
        frames = counted(sum(card["training"]["frames"].values()), "frame")
        origin = f"{METHODS[card['method']]}, trained on {frames}"
    else:
        origin = "An imported model" if study.record.has_model else "None here: a table of scores"
    looks_for = any_of(study.diseases)
    notes = {
        "Model": f"{origin}{taught} ({study.record.model_fingerprint[:8]}).",
        "Looks for": f"{looks_for[:1].upper()}{looks_for[1:]}. It can miss any of these.",
        "Does not look for": f"{any_of((*card['not_taught'], 'anything else')).capitalize()}.",
        "Not validated": "\n".join(card["not_validated"]),
        "Terms of its data": "\n".join(card["terms"]),
    }
    return [(name, text) for name, text in notes.items() if text]
