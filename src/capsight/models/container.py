"""The model file: safetensors arrays, one JSON header and a checksum. Nothing in it can run."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from capsight.detector import Arrays
from capsight.errors import InputError
from capsight.files import replacing

VERSION = 2
LARGEST_FILE = 500_000_000  # bytes


def checksum(header: dict[str, Any], arrays: Arrays) -> str:
    digest = hashlib.sha256(json.dumps(header).encode())
    for name, array in sorted(arrays.items()):
        digest.update(json.dumps([name, array.dtype.str, array.shape]).encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def write_container(path: Path, header: dict[str, Any], arrays: Arrays) -> None:
    metadata = {
        "capsight_version": str(VERSION),
        "header": json.dumps(header),
        "sha256": checksum(header, arrays),
    }
    content = save({name: np.asarray(a, order="C") for name, a in arrays.items()}, metadata)
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path}: the model is past the limit of {LARGEST_FILE:,} bytes.")
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def read_container(path: Path) -> tuple[dict[str, Any], Arrays, str]:
    """The header, the arrays and their checksum."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such model file.")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is past the limit of {LARGEST_FILE:,} bytes for a model.")
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            version = int(metadata["capsight_version"])
            if version > VERSION:
                raise InputError(f"{path} is a model of format {version}. Upgrade capsight.")
            header = json.loads(metadata["header"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if checksum(header, arrays) == metadata["sha256"]:
            return header, arrays, metadata["sha256"]
    except InputError:
        raise
    except (SafetensorError, KeyError, ValueError, TypeError, RecursionError):
        pass
    raise damaged(path)


def stated_checksum(path: Path) -> str:
    with safe_open(path, "numpy") as file:
        return file.metadata()["sha256"]


def damaged(path: Path) -> InputError:
    with path.open("rb") as file:
        start = file.read(9)
    # ONNX begins with the field of its version, and safetensors has its JSON from byte 8.
    if start[:1] == b"\x08" and start[8:] != b"{":
        return InputError(
            f"{path} looks like an ONNX file. Import it first: capsight import {path} --out FILE"
        )
    return InputError(f"{path} is damaged, or is not a capsight model. Copy or train it again.")
