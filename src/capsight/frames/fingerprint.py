"""A digest that tells whether an input has changed, in about a second whatever its size."""

import hashlib
import os
import zlib
from collections.abc import Sequence
from pathlib import Path

BUDGET = 256 << 20  # bytes read; a larger input is sampled evenly
BLOCK = 256 << 10


def fingerprint(paths: Sequence[Path], names: Sequence[str] = ()) -> str:
    digest = hashlib.sha256(os.fsencode("\0".join(names)))
    for path in paths:
        try:
            digest.update(_checksum(path, BUDGET // len(paths)))
        except OSError:  # Such a file is a damaged frame, and a changed one once it can be read.
            digest.update(b"unreadable;")
    return digest.hexdigest()


def _checksum(path: Path, budget: int) -> bytes:
    with path.open("rb", buffering=0) as file:
        size, checksum = os.fstat(file.fileno()).st_size, 0
        block = min(BLOCK, budget)
        stride = max(size // (budget // block), block)
        # A single sample comes from the middle: a picture's first and last rows are border.
        for offset in range((stride - block) // 2, size, stride):
            file.seek(offset)
            checksum = zlib.crc32(file.read(block), checksum)
    return f"{size},{checksum};".encode()
