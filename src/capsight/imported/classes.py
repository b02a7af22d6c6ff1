"""An imported model's class names, and which of them are not diseases."""

from collections.abc import Sequence

from capsight.detector import NORMAL, UNREADABLE
from capsight.errors import InputError
from capsight.labels import LONGEST_LABEL, MOST_DISEASES, is_disease, letters, plain


def class_labels(names: Sequence[str], normal: Sequence[str] | None) -> tuple[str, ...]:
    """Each class's disease, or normal. Two spellings of one name are one disease."""
    keys = [letters(name) for name in names]
    if normal is None:
        healthy = {letters(name) for name in names if not is_disease(name, names)}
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
        if not (0 < len(name) <= LONGEST_LABEL and name.isprintable()) or name == UNREADABLE:
            raise InputError(
                f"a class cannot be called {name[:LONGEST_LABEL]!r}. Give --classes names of 1 to "
                f"{LONGEST_LABEL} printable characters, other than {UNREADABLE}."
            )
    return labels
