"""Remembering which files a model was trained on, without keeping their names or content."""

import base64
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from capsight.datasets.sample import Sample

DIGEST_BYTES = 6  # among a million frames a side, a false match is a 1 in 280 event


def training_digests(samples: Iterable[Sample]) -> str:
    """A short digest of each frame's file, as one string for a model's card."""
    return base64.b64encode(b"".join(sorted({file_digest(s.path) for s in samples}))).decode(
        "ascii"
    )


def among_digests(samples: Iterable[Sample], digests: str) -> list[bool]:
    """Whether each frame's file is one of those that `training_digests` was given."""
    packed = base64.b64decode(digests)
    known = {packed[i : i + DIGEST_BYTES] for i in range(0, len(packed), DIGEST_BYTES)}
    return [file_digest(sample.path) in known for sample in samples]


def without_digests(card: dict[str, Any]) -> dict[str, Any]:
    """The card for a study, which rewrites it every second. They take 8 bytes a training frame."""
    return card | {"training": {k: v for k, v in card["training"].items() if k != "frame_digests"}}


def file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()[:DIGEST_BYTES]
