"""`audit` of a dataset as large as Kvasir-Capsule, at its frame size, with no groups."""

from itertools import combinations
from pathlib import Path

import numpy as np
import PIL.Image

from benchmarks.measure import DATA, Row, run_command
from capsight.files import write_csv
from capsight.frames.images import read_image
from capsight.parallel import in_order

SIZE = 336
PICTURES = 350  # their pairs outnumber the frames
COPY_EVERY = 100


def run(work: Path, quick: bool) -> list[Row]:
    count = 1_000 if quick else 50_000
    table = blended_dataset(work, count)
    audit = run_command("audit", table, "--json", "--out", table.with_name("groups.csv"), "--force")
    what = f"audit of {count:,} JPEG frames of {SIZE} px"
    return [
        Row(what, audit.seconds, "s", "" if quick else "at most 120"),
        Row(f"{what}, processor time", audit.cpu_seconds, "s"),
        Row(f"{what}, memory", audit.peak_mb, "MB"),
    ]


def blended_dataset(work: Path, count: int) -> Path:
    """Each frame blends two real ones, so that many are alike. One in 100 is a near copy."""
    table = work / f"audit-{count}" / "labels.csv"
    if table.exists():
        return table
    table.parent.mkdir(parents=True, exist_ok=True)
    paths = sorted((DATA / "crohnipi" / "imgs").iterdir())[::7][:PICTURES]
    pictures = [PIL.Image.fromarray(read_image(path)).resize((SIZE, SIZE)) for path in paths]
    halves = [np.asarray(picture) // 2 for picture in pictures]
    pairs = list(combinations(range(PICTURES), 2))

    def write(index: int) -> tuple[str, str]:
        copy = index % COPY_EVERY == COPY_EVERY - 1
        one, other = pairs[index - copy * COPY_EVERY // 2]
        picture = PIL.Image.fromarray(halves[one] + halves[other])
        picture.save(table.with_name(f"{index}.jpg"), quality=70 if copy else 90)
        return f"{index}.jpg", "normal" if one % 5 else "ulcer"

    write_csv(table, ["path", "label"], in_order(write, range(count)))
    return table
