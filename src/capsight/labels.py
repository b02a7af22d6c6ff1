"""Classes: when two spellings mean the same one, and what is particular to some."""

import re
import unicodedata
from collections.abc import Collection, Mapping

MOST_DISEASES = 100  # a study keeps a frame's label in one signed byte
LONGEST_LABEL = 40  # characters

# Other names for capsight's classes.
SYNONYMS = {
    **dict.fromkeys(("polyp", "tumour"), "tumor"),
    **dict.fromkeys(("angioectasia", "angiodysplasia"), "angiectasia"),
    "lymphangioectasis": "lymphangiectasia",
    "oedema": "edema",
}

NARROWER = frozenset(("polyp",))  # those of them that say more than the class's own name

# A class with one of these words in its name is blood. Its color is its meaning, it can be
# simulated, and it comes before any other label: a bleeding ulcer is above all a bleed.
BLOOD_WORDS = frozenset(("blood", "bleed", "bleeding", "hemorrhage", "haemorrhage", "hematin"))
NEGATIONS = frozenset(("no", "non", "not", "without"))

# All by `letters`.
HEALTHY = (
    *("normal", "healthy", "negative", "none", "background", "bg"),
    *("mucosa", "normalmucosa", "normalcleanmucosa"),
)
LANDMARKS_AND_VIEWS = (
    *("mouth", "esophagus", "zline", "stomach", "pylorus", "ampullaofvater", "smallbowel"),
    *("smallintestine", "ileocecalvalve", "colon"),
    *("goodview", "reducedview", "reducedmucosalview", "noview", "bubbles", "dirt"),
)
FINDINGS = ("finding", "lesion", "disease", "abnormality", "anomaly", "bleed", "bleeding", "blood")

CAPSULE_VISION_CLASSES = (
    *("Angioectasia", "Bleeding", "Erosion", "Erythema", "Foreign Body"),
    *("Lymphangiectasia", "Normal", "Polyp", "Ulcer", "Worms"),
)


def plain(text: str) -> str:
    """Lower case, single spaces, and one form of each accent and letter."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def letters(text: str) -> str:
    """The text less its spaces and punctuation, by which near twins are found."""
    return "".join(c for c in plain(text) if c.isalnum() or c in "<>+") or plain(text)


def as_typed(label: str, known: Collection[str]) -> str:
    """A reader's name for a class: a known one in another spelling, or else her own word.

    "Ulcer " is the model's ulcer, and "AVM" keeps its capitals. A polyp is not made a tumor.
    """
    name = " ".join(unicodedata.normalize("NFC", label).split())
    name = name.lower() if name[1:] == name[1:].lower() else name
    if letters(name) in NARROWER:
        known = [other for other in known if letters(other) == letters(name)]
    return spelled_as(name, known)


def is_blood(label: str) -> bool:
    words = re.findall(r"[a-z]+", plain(label))
    return NEGATIONS.isdisjoint(words) and not BLOOD_WORDS.isdisjoint(words)


def is_healthy(name: str, classes: Collection[str] = ()) -> bool:
    """A name for health, or the denial of a finding or of one of these classes.

    Not every "non-" denies a finding: non-specific inflammation is one.
    """
    denied = "|".join(map(re.escape, (*map(letters, classes), *FINDINGS)))
    denial = re.fullmatch(f"({'|'.join(NEGATIONS)})({denied})s?", letters(name))
    return letters(name) in HEALTHY or bool(denial)


def is_disease(name: str, classes: Collection[str] = ()) -> bool:
    return letters(name) not in LANDMARKS_AND_VIEWS and not is_healthy(name, classes)


def class_meant(name: str, known: Collection[str], own_names: Mapping[str, str]) -> str:
    """`spelled_as`, and failing that, what a public set means by the name."""
    name = spelled_as(plain(name), known)
    return name if name in known else spelled_as(own_names.get(letters(name), name), known)


def spelled_as(label: str, known: Collection[str]) -> str:
    """The known class that `label` is another name for, or else `label` itself."""

    def meaning(name: str) -> str:
        return SYNONYMS.get(letters(name), letters(name))

    if label in known:
        return label
    return next((name for name in known if meaning(name) == meaning(label)), label)
