"""The pictures of the findings' key frames, which outlast the recording."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import simplejpeg
from PIL import ImageDraw, ImageFont, ImageOps

from capsight.files import replacing, sync
from capsight.frames.drawing import outlined
from capsight.frames.field_of_view import blank_outside
from capsight.frames.source import DamagedFrame, Source
from capsight.frames.view import Image, Mask, View
from capsight.models.model import Model
from capsight.parallel import in_order
from capsight.study.findings import Finding
from capsight.study.folder import TOP_FINDINGS_FILE, Study

TOP = 8
ACROSS = 4
TILE, CAPTION = 320, 52  # pixels
SYNCED_AT_ONCE = 16  # files, which then share the drive's waits


def save_picture(study: Study, frame: int, image: Image, views: list[View] | None = None) -> None:
    # Video has half the resolution in color already, and that halves the encoding.
    chroma = "420" if study.record.kind == "video" else "444"
    jpeg = simplejpeg.encode_jpeg(blank_outside(image, views), 90, colorsubsampling=chroma)
    study.picture_path(frame).write_bytes(jpeg)


def keep_key_frames(study: Study, source: Source, findings: Sequence[Finding]) -> None:
    """Of the pictures that the scan kept at hand, keep those needed, and fetch any that is not."""
    needed = {study.picture_path(f): f for f in sorted({f.key_frame for f in findings})}
    for path in set(study.scan_folder.glob("*.jpg")) - needed.keys():
        path.unlink()
    for path, frame in needed.items():
        if not path.exists():
            with suppress(DamagedFrame):
                save_picture(study, frame, source.fetch(frame))
    with ThreadPoolExecutor(SYNCED_AT_ONCE) as pool:
        list(pool.map(sync, filter(Path.exists, needed)))


def draw_top_findings(
    study: Study, model: Model | None, findings: Sequence[Finding], workers: int | None
) -> None:
    findings = findings[:TOP]
    across, down = min(len(findings), ACROSS), -(-len(findings) // ACROSS)
    sheet = PIL.Image.new("RGB", (across * TILE, down * (TILE + CAPTION)))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(17)
    tiles = in_order(partial(_tile, study, model), findings, workers)
    for rank, (found, tile) in enumerate(zip(findings, tiles, strict=True)):
        left, top = rank % ACROSS * TILE, rank // ACROSS * (TILE + CAPTION)
        if tile is not None:
            sheet.paste(PIL.Image.fromarray(tile), (left + 4, top + 4))
        caption = f"{rank + 1}. {found.label}, score {found.score:.2f}\nframe {found.key_frame:,}"
        pen.multiline_text((left + 10, top + TILE + 2), caption, "white", font)
    with replacing(study.path / TOP_FINDINGS_FILE) as scratch:
        sheet.save(scratch, compress_level=1)


def _tile(study: Study, model: Model | None, found: Finding) -> Image | None:
    def fitted(layer: Image | Mask) -> Any:
        return np.asarray(ImageOps.pad(PIL.Image.fromarray(layer), (TILE - 8, TILE - 8)))

    if (image := study.picture(found.key_frame)) is None:
        return None
    if model is None:
        return fitted(image)
    return outlined(fitted(image), fitted(model.outline(image, found.label)))
