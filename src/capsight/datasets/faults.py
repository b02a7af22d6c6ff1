"""What can be wrong with a dataset's rows."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from capsight.datasets.label_table import NOTHING
from capsight.datasets.masks import check_mask, image_size
from capsight.datasets.sample import Sample, findings_of
from capsight.datasets.table import Fault
from capsight.detector import NORMAL, UNREADABLE
from capsight.errors import InputError
from capsight.labels import letters


def label_faults(samples: Sequence[Sample]) -> Iterator[Fault]:
    usual = {NORMAL: NORMAL}
    counts = Counter(label for sample in samples for label in sample.labels)
    for label, _ in counts.most_common():
        usual.setdefault(letters(label), label)
    twins = {label: usual[letters(label)] for label in counts}
    numbered = sum(_is_number(sample.fold) for sample in samples)
    mostly_numbered = 2 * numbered > sum(sample.fold is not None for sample in samples)
    for sample in samples:
        row = sample.row
        for label in sample.labels:
            if label in NOTHING:
                yield row, f"the label is missing. Give the class (`{NORMAL}` for no lesion)."
            elif label == UNREADABLE:
                yield row, f"`{UNREADABLE}` is reserved, and is not a class. Leave the frame out."
            elif twins[label] != label:
                yield row, f"the label `{label}` looks like `{twins[label]}`. Use one spelling."
        if mostly_numbered and sample.fold is not None and not _is_number(sample.fold):
            yield sample.row, f"the fold `{sample.fold}` is not a number, as the others are."


def _is_number(fold: str | None) -> bool:
    return fold is not None and fold.removeprefix("-").isdigit()


def file_faults(samples: Sequence[Sample], damaged_ok: bool) -> Iterator[Fault]:
    for sample in (finding for frame in samples for finding in findings_of(frame)):
        found = {"frame": sample.path if sample.name else None, "mask": sample.mask}
        # Unlike Path.is_file, this does not raise on a name that no file could have.
        missing = {k: p for k, p in found.items() if p and not os.path.isfile(p)}  # noqa: PTH113
        for kind, path in missing.items():
            yield sample.row, f"the {kind} {path} is not there. Paths start at the table's folder."
        if "frame" in missing or not sample.name or (damaged_ok and not sample.mask):
            continue
        size = None
        try:
            size = image_size(sample.path)
            if not missing:
                check_mask(sample, size)
        except InputError as error:
            if size or not damaged_ok:
                yield sample.row, str(error)


def repeat_faults(samples: Sequence[Sample], seen: dict[str, Sample]) -> Iterator[Fault]:
    """Frames listed before with another label, group or fold. Adds the new ones to `seen`."""
    for sample in filter(lambda sample: sample.name, samples):
        first = seen.setdefault(os.path.abspath(sample.path), sample)  # noqa: PTH100 - no disk
        for column, was, now in (
            ("label", "; ".join(sorted(first.labels)), "; ".join(sorted(sample.labels))),
            ("group", first.group, sample.group),
            ("fold", first.fold, sample.fold),
        ):
            if was != now and was and now:
                where = f" in row {first.row}" if first.row else ""
                yield (
                    sample.row,
                    f"{sample.name} has the {column} `{now}`, but `{was}`{where}. Keep one.",
                )
                break
