"""A model's card: what it was made from, how well it does, and what it cannot do."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from capsight.datasets.digests import training_digests, without_digests
from capsight.datasets.sample import Sample
from capsight.labels import letters
from capsight.settings import Settings

Card = dict[str, Any]

# The public sets, by their names in a dataset's `source` column.
TERMS = {
    "wcebleedgen": "WCEBleedGen (Handa et al., arXiv 2408.12466): CC BY 4.0, as others report it.",
    "wcebleedgen-test": "Auto-WCEBleedGen's test set 2 (Handa et al.): CC BY 4.0, as others "
    "report it. Its labels are reconstructed from one team's published scores.",
    "crohnipi": "CrohnIPI (de Maissin et al. 2021; Vallée et al. 2020): CC BY-NC-ND, which is "
    "non-commercial and no-derivatives; research only.",
    "kvasir-capsule-seg": "KvasirCapsule-SEG (Jha et al., CBMS 2021): research and academic use.",
    "kvasir-seg": "Kvasir-SEG (Jha et al., MMM 2020): research and education.",
    "kvasir-capsule": "Kvasir-Capsule (Smedsrud et al. 2021): research and education.",
    "see-ai": "SEE-AI (Yokote et al., DEN Open 2024): CC BY 4.0, as others report it.",
    "galar": "Galar (Le Floch et al., Scientific Data 2025): CC BY 4.0, as others report it.",
}
UNRESTRICTED = {"wcebleedgen", "wcebleedgen-test", "see-ai", "galar"}
FEW_FRAMES = 500
NO_CLINICAL_USE = "Any clinical use: this is research software, not a medical device."
# Each with the labels that would teach it. Angiectasia is the small bowel's commonest bleeder.
COMMON_LESIONS = {
    "angiectasia": ("angiectasia", "angioectasia", "angiodysplasia"),
    "bleeding": ("bleeding", "blood"),
    "ulcer": ("ulcer",),
    "tumor": ("tumor", "polyp"),
    "erosion": ("erosion",),
    "lymphangiectasia": ("lymphangiectasia", "lymphangiectasis"),
    "villous atrophy": ("villous atrophy", "celiac"),
    "varices": ("varices", "varix"),
    "diverticulum": ("diverticulum", "diverticula"),
    "worms": ("worm", "worms"),
    "foreign body": ("foreign body", "foreign bodies"),
}
PARTS = {
    **dict.fromkeys(("settings", "training", "validation"), dict),
    **dict.fromkeys(("diseases", "terms", "not_validated", "not_taught", "taught"), list),
    "method": str,
}


def new_card(
    samples: Sequence[Sample], diseases: Sequence[str], settings: Settings, validation: Card
) -> Card:
    """It holds counts and digests, and no name of a file or a group."""
    digests = training_digests(samples)
    rows = sorted((s.name, s.label, s.group or "", s.mask is not None) for s in samples)
    sources = Counter(sample.source for sample in samples if sample.source)
    groups: dict[str, set[str | None]] = defaultdict(set)
    for sample in samples:
        groups[sample.label] |= {sample.group} - {None}
    chosen = {k: v for k, v in asdict(settings).items() if k not in ("method", "checkpoints")}
    validation = dict(validation)
    tuning = validation.pop("tuning", {})
    simulated = tuning.get("simulated", {})  # each lesion, with the disease that it was taught as
    return {
        "method": settings.method,
        "diseases": list(diseases),
        "settings": {name: value for name, value in chosen.items() if value is not None} | tuning,
        "training": {
            "frames": dict(Counter(sample.label for sample in samples)),
            "masks": dict(Counter(s.label for s in samples if s.mask and s.label in diseases)),
            "groups": {label: len(names) for label, names in groups.items()},
            "sources": dict(sources),
            "fingerprint": hashlib.sha256(json.dumps([rows, digests]).encode()).hexdigest(),
            "frame_digests": digests,
        },
        "validation": validation,
        "terms": _terms({source.lower() for source in sources}),
        "not_validated": [
            NO_CLINICAL_USE,
            *_doubts(samples, diseases, groups),
            *(
                f"Finding {lesion}: it was taught by simulation alone, and is listed as {disease}."
                for lesion, disease in simulated.items()
                if lesion in not_taught(diseases)
            ),
        ],
        "not_taught": not_taught([*diseases, *simulated]),
        "taught": [],
    }


def imported_card(diseases: Sequence[str], assumed: dict[str, str], terms: list[str]) -> Card:
    return {part: kind() for part, kind in PARTS.items()} | {
        "method": "imported",
        "diseases": list(diseases),
        "imported": assumed,
        "training": {"frames": {}, "sources": {}},
        "terms": terms,
        "not_validated": [
            NO_CLINICAL_USE,
            "Its accuracy and calibration: capsight does not know what it was trained on.",
        ],
        "not_taught": not_taught(diseases),
    }


def not_taught(diseases: Sequence[str]) -> list[str]:
    known = {letters(word) for name in diseases for word in (name, *re.split(r"[\s_-]", name))}
    return [name for name, ways in COMMON_LESIONS.items() if known.isdisjoint(map(letters, ways))]


def check_card(card: Card, diseases: Sequence[str]) -> None:
    whole = all(isinstance(card[part], kind) for part, kind in PARTS.items())
    if not whole or card["diseases"] != list(diseases):
        raise ValueError("the card does not describe this detector")


def describe(card: Card) -> str:
    training = without_digests(card)["training"]
    sections = {
        "Method": card["method"],
        "Looks for": ", ".join(card["diseases"]) + " (normal means that it found none of these)",
        "Never taught": ", ".join(card["not_taught"]),
        "Not validated": card["not_validated"],
        "Validation": card["validation"] or "none recorded; `capsight evaluate` measures it",
        "Taught since training": card["taught"],
        "Assumed at import": card.get("imported"),
        "Training data": "not known" if "imported" in card else training,
        "Terms of the data": card["terms"],
        "Settings": card["settings"],
    }
    return "\n".join(_lines({title: part for title, part in sections.items() if part}, ""))


def _lines(part: dict[str, Any], indent: str) -> Iterator[str]:
    for title, value in part.items():
        entries = list(value.values()) if isinstance(value, dict) else value
        if not isinstance(entries, list) or all(isinstance(e, int | float | None) for e in entries):
            yield f"{indent}{title}: {_inline(value)}"
            continue
        yield f"{indent}{title}:"
        if isinstance(value, dict):
            yield from _lines(value, indent + "  ")
        else:
            yield from (f"{indent}  - {_inline(entry)}" for entry in value)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_inline(entry)}" for key, entry in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(map(_inline, value)) or "none"
    return "none" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def _terms(sources: set[str]) -> list[str]:
    terms = [text for source, text in TERMS.items() if source in sources]
    if sources & TERMS.keys() - UNRESTRICTED:
        terms.append(
            "These are apart from the code's license. The weights hold no frame, and are for "
            "non-commercial research only."
        )
    return terms


def _doubts(
    samples: Sequence[Sample], diseases: Sequence[str], groups: dict[str, set[str | None]]
) -> Iterator[str]:
    yield "Whole studies, and capsules or hospitals other than those of the training data."
    normal = Counter((s.source or "").lower() for s in samples if s.label not in diseases)
    if olympus := normal["kvasir-capsule"]:
        if olympus < FEW_FRAMES:
            yield f"Olympus capsules: it has seen only {olympus} of their normal frames."
    elif any((sample.source or "").lower() == "wcebleedgen" for sample in samples):
        # Its frames from other capsules all show bleeding.
        yield "Capsules other than PillCam: red shadows in their frames are often called bleeding."
    if not any(groups.values()):
        yield "Unseen patients: the training data names no groups."
        return
    with_normals = {sample.source for sample in samples if sample.label not in diseases}
    for disease in diseases:
        if not groups[disease]:
            yield f"Finding {disease} in unseen patients: its frames name no patients."
        elif len(groups[disease]) < 2:
            yield f"Finding {disease} in unseen patients: all its frames come from one group."
        elif with_normals.isdisjoint(s.source for s in samples if s.label == disease):
            yield f"Finding {disease} in unseen patients: its sources have no normal frames."
