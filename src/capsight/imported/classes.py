"""An imported model's class names, and which of them are not diseases."""

import re
from collections.abc import Sequence

from capsight.detector import NORMAL, UNREADABLE
from capsight.errors import InputError
from capsight.labels import NEGATIONS, letters, plain

MOST_DISEASES = 100  # a study keeps a frame's label in one signed byte
LONGEST_NAME = 60
# By `letters`: health, then landmarks and the view's quality.
NOT_DISEASES = frozenset(
    """
    normal healthy negative none background bg mucosa normalmucosa normalcleanmucosa
    mouth esophagus zline stomach pylorus ampullaofvater smallbowel smallintestine ileocecalvalve
    colon goodview reducedview reducedmucosalview noview bubbles dirt
    """.split()  # noqa: SIM905
)
FINDINGS = ("finding", "lesion", "disease", "abnormality", "anomaly", "bleed", "bleeding", "blood")


def class_labels(names: Sequence[str], normal: Sequence[str] | None) -> tuple[str, ...]:
    """Each class's disease, or normal. Two spellings of one name are one disease."""
    keys = [letters(name) for name in names]
    if normal is None:
        # Not every "non-" denies a finding: non-specific inflammation is one.
        denial = f"({'|'.join(NEGATIONS)})({'|'.join(map(re.escape, (*keys, *FINDINGS)))})s?"
        healthy = {key for key in keys if key in NOT_DISEASES or re.fullmatch(denial, key)}
    else:
        healthy = set(map(letters, normal))
        if not healthy <= set(keys):
            raise InputError(f"--normal takes some of the model's classes: {list(names)!a}.")
    labels = dict.fromkeys((*healthy, NORMAL), NORMAL)
    for key, name in zip(keys, map(str.strip, names), strict=True):
        labels.setdefault(key, name if name.isupper() and len(name) <= 4 else plain(name))  # AVM
    return checked(tuple(labels[key] for key in keys))


def checked(labels: tuple[str, ...]) -> tuple[str, ...]:
    diseases = set(labels) - {NORMAL}
    if not 0 < len(diseases) <= MOST_DISEASES:
        raise InputError(
            f"the model has {len(diseases):,} diseases, and capsight takes 1 to {MOST_DISEASES}. "
            "Name its classes with --classes, and those that are not diseases with --normal."
        )
    for name in diseases:
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()) or name == UNREADABLE:
            raise InputError(
                f"a class cannot be called {name[:LONGEST_NAME]!r}. Give --classes names of 1 to "
                f"{LONGEST_NAME} printable characters, other than {UNREADABLE}."
            )
    return labels
