"""Readers' decisions as a dataset for `train` and `evaluate`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image

from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.files import partial_path, refuse_existing, remove, replacing, write_csv
from capsight.frames.field_of_view import blank_outside
from capsight.frames.view import Image, Mask
from capsight.progress import Progress, silent
from capsight.study.decisions import read_outlines
from capsight.study.folder import Study
from capsight.study.reading.examples import Example, judged_examples, load_examples, missing_frames

TABLE_FILE = "labels.csv"
OWN_FILE = re.compile(r"study-\w+/(\d+(-\d+)?(-mask)?\.png|Thumbs\.db)")


@dataclass(frozen=True)
class Exported:
    path: Path
    remarks: list[str]
    complete: bool


def export_dataset(
    studies: Sequence[Study], out: Path, force: bool = False, progress: Progress = silent
) -> Exported:
    """`out` is a folder, or the table's own name if it ends in .csv."""
    table = out if out.suffix.lower() == ".csv" else out / TABLE_FILE
    if table.parent.is_file() or table.is_dir() or out.suffix.lower() == ".xlsx":
        raise InputError(f"{out}: a dataset is a folder with a table. Name a folder, or a .csv.")
    folder = f"{table.stem}-frames"
    refuse_existing(table, force)
    refuse_existing(table.parent / folder, force)
    examples = judged_examples(studies, studies[0].diseases)
    usable = [example for example in examples if example.accepted or example.normal]
    rows: list[tuple[str, str, str, str | None, str | None]] = []
    missing: list[str] = []
    # The new frames take the place of an earlier export's only when all of them are written.
    scratch = partial_path(table.parent / folder)
    remove(scratch)
    try:
        for row, image, mask in _rows(usable, missing):
            frame, finding, group, label, author = row
            _save(blank_outside(image), scratch / f"{frame}.png")
            if mask is not None:
                _save(mask, scratch / f"{finding}-mask.png")
            mask_path = author and f"{folder}/{finding}-mask.png"
            rows.append((f"{folder}/{frame}.png", label, group, mask_path, author))
            progress("Exporting frames", len(rows) + len(missing), len(usable))
        remarks = _remarks(examples, usable) + ([missing_frames(missing)] if missing else [])
        if not rows:
            raise InputError(" ".join(["There is no frame to export.", *remarks]))
        _clear(table.parent / folder)
        scratch.rename(table.parent / folder)
    finally:
        remove(scratch)
    write_csv(table, ("path", "label", "group", "mask", "mask_by"), rows)
    counts = ", ".join(f"{n:,} {label}" for label, n in Counter(row[1] for row in rows).items())
    remarks.append(f"Frames: {counts}. With masks: {sum(bool(row[3]) for row in rows):,}.")
    remarks += [f"{study.path} is the group {group_of(study)}." for study in studies]
    return Exported(table, remarks, not missing)


def group_of(study: Study) -> str:
    """From the recording's content: a folder's name may be the patient's."""
    return f"study-{study.record.input_fingerprint[:10]}"


def _rows(
    examples: Sequence[Example], missing: list[str]
) -> Iterator[tuple[tuple[str, str, str, str, str | None], Image, Mask | None]]:
    """A row for each label of each frame, with all the outlines that were drawn for it."""
    same: dict[tuple[str, int, str], list[Example]] = defaultdict(list)
    for example in examples:
        label = example.label if example.accepted else NORMAL
        same[group_of(example.study), example.frame, label].append(example)
    keys = {alike[0]: key for key, alike in same.items()}
    written: Counter[tuple[str, int]] = Counter()
    for first, image, _ in load_examples(sorted(keys, key=lambda e: e.study.path), missing):
        group, frame, label = keys[first]
        drawn = [example for example in same[keys[first]] if example.outlined]
        masks = [read_outlines(e.study.path, e.decision)[frame] for e in drawn]
        mask = np.any(masks, axis=0) if np.any(masks) else None
        corrected = any(frame in example.decision.corrected for example in drawn)
        author = "model, corrected by the reader" if corrected else "reader"
        written[group, frame] += 1
        name = f"{frame}-{written[group, frame]}" if written[group, frame] > 1 else str(frame)
        yield (
            (f"{group}/{frame}", f"{group}/{name}", group, label, None if mask is None else author),
            image,
            mask,
        )


def _remarks(examples: Sequence[Example], usable: Sequence[Example]) -> list[str]:
    def frames(some: Sequence[Example]) -> set[tuple[str, int]]:
        return {(group_of(example.study), example.frame) for example in some}

    remarks = []
    if unsure := len(frames(examples) - frames(usable)):
        remarks.append(
            f"Left out {unsure:,} rejected frame(s) that lie in a finding of another disease, "
            "so they are not known to be normal."
        )
    labelled = {(group_of(e.study), e.frame, e.label) for e in usable if e.accepted}
    lesions = Counter(lesion[:2] for lesion in labelled)
    if double := sum(count > 1 for count in lesions.values()):
        remarks.append(f"{double:,} frame(s) show several diseases, and have a row for each.")
    return remarks


def _clear(folder: Path) -> None:
    """Only what an export wrote is ever removed."""
    files = [
        path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file()
    ]
    if foreign := [name for name in files if not OWN_FILE.fullmatch(name)]:
        raise InputError(
            f"{folder / foreign[0]} is not from an export. Move it, or choose another --out."
        )
    remove(folder)


def _save(pixels: Image | Mask, path: Path) -> None:
    levels = pixels * np.uint8(255) if pixels.dtype == bool else pixels
    with replacing(path) as scratch:
        PIL.Image.fromarray(levels).save(scratch, compress_level=1)
