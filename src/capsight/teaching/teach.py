"""A new model from readers' decisions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from capsight.errors import InputError
from capsight.models.card import Card, not_taught
from capsight.models.file import load_model
from capsight.models.model import Model
from capsight.progress import Progress, silent
from capsight.study.folder import Study
from capsight.study.reading.examples import judged_examples, missing_frames
from capsight.teaching.cases import Case, read_cases
from capsight.teaching.checking import held_out_counts
from capsight.teaching.detector import TaughtDetector
from capsight.teaching.learning import learn, reported

NOT_VALIDATED = (
    "What readers taught it, on other patients: it was checked only on their own decisions. "
    "The validation figures are those from before teaching."
)


@dataclass(frozen=True)
class Taught:
    model: Model  # the last entry of its card's `taught` is the report
    remarks: list[str]
    complete: bool  # whether every judged frame could be read


def teach(studies: Sequence[Study], model: Model | None, progress: Progress = silent) -> Taught:
    model = model or _model_of(studies)
    before = model.detector
    if not isinstance(before, TaughtDetector):
        before = TaughtDetector.untaught(before)
    remarks: list[str] = []
    missing: list[str] = []
    examples = judged_examples(studies, model.diseases)
    cases = read_cases(examples, before.base, remarks, missing, progress)
    remarks += [missing_frames(missing)] if missing else []
    if not cases:
        raise InputError(" ".join(["There is no frame to learn from.", *remarks]))
    progress("Learning", 0, None)
    after = learn(before, cases)
    learned = [after.diseases[head.disease] for head in after.heads[len(before.heads) :]]
    rejected = len(after.rejected) - len(before.rejected)
    remarks += _unlearned(cases, before, learned)
    if not learned and not rejected:
        reasons = remarks or ["The model already agrees with every decision."]
        raise InputError(" ".join(["There is nothing to learn, so nothing was written.", *reasons]))
    entry = {
        "from_model": model.fingerprint[:12],
        "studies": len(studies),
        "added": [label for label in learned if label not in before.diseases],
        "sharpened": [label for label in learned if label in before.diseases],
        "outlines": dict(Counter(case.label for case in cases if case.outline is not None)),
        "rejected_frames": rejected,
        "held_out": held_out_counts(before, cases),
    }
    return Taught(Model(after, _card(model.card, after.diseases, entry)), remarks, not missing)


def report(entry: dict[str, Any]) -> str:
    """An entry of a card's `taught`, for the reader."""
    lines = [
        f"{verb} {label}, from {entry['outlines'][label]:,} outline(s)."
        for verb, labels in (("Added", entry["added"]), ("Sharpened", entry["sharpened"]))
        for label in labels
    ]
    if count := entry["rejected_frames"]:
        lines.append(
            f"Findings like {count:,} rejected frame(s) move down the list, and stay on it."
        )
    lines.append("Findings reported, before and after, with each decision held out in its turn:")
    for kind, n in entry["held_out"].items():
        moved = f"; {n['moved_down']:,} moved down" if n["moved_down"] else ""
        lines.append(f"  {kind}: {n['before']:,} -> {n['after']:,} of {n['of']:,}{moved}")
    return "\n".join(lines)


def _model_of(studies: Sequence[Study]) -> Model:
    """The studies' own, so that what an earlier round taught is kept."""
    cards = {study.record.model_fingerprint: study.record.card for study in studies}
    earlier = {entry["from_model"] for card in cards.values() for entry in card["taught"]}
    latest = {s.record.model_fingerprint: s for s in studies}
    latest = {name: study for name, study in latest.items() if name[:12] not in earlier}
    if len(latest) != 1:
        raise InputError("The studies were scanned with different models. Choose one with --model.")
    return latest.popitem()[1].model() or load_model()


def _unlearned(cases: Sequence[Case], before: TaughtDetector, learned: Sequence[str]) -> list[str]:
    missed = [c for c in cases if c.accepted and c.label not in {*learned, *reported(before, c)}]
    outlined = {case.label for case in missed if case.outline is not None}
    return [
        f"Could not tell the outlined {label} from the other judged frames. Outline more of it."
        if label in outlined
        else f"To learn the {label} that the model misses, outline it, as in {case.place}."
        for label, case in {case.label: case for case in missed}.items()
    ]


def _card(card: Card, diseases: Sequence[str], entry: dict[str, Any]) -> Card:
    return card | {
        "diseases": list(diseases),
        "not_taught": [name for name in not_taught(diseases) if name in card["not_taught"]],
        "not_validated": list(dict.fromkeys([*card["not_validated"], NOT_VALIDATED])),
        "taught": [*card["taught"], entry],
    }
