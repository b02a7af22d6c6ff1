"""The files in a study that people and their programs read."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont, ImageOps

from capsight.files import replacing, write_csv, write_json
from capsight.frames.drawing import outlined
from capsight.models.model import Model
from capsight.study.findings import Finding
from capsight.study.folder import FINDINGS_FILE, FRAMES_FILE, TOP_FINDINGS_FILE, Study
from capsight.study.summary import warnings

TOP = 8
ACROSS = 4
TILE, CAPTION = 320, 52  # pixels


def write_results(study: Study, model: Model) -> None:
    """`findings.json` comes last, so a study that it calls complete has all its files."""
    diseases = study.diseases
    header = ["frame", "source", "time_s", "label", "visibility", "abnormality"]
    empty = [None] * len(diseases)
    write_csv(
        study.path / FRAMES_FILE,
        header + [f"score_{disease}" for disease in diseases],
        ((frame, *row[:5], *(row.scores or empty)) for frame, row in enumerate(study.rows())),
    )
    findings = study.findings()
    if findings and study.record.finished:
        _draw_top_findings(study, model, findings[:TOP])
    write_findings(study, findings)


def write_findings(study: Study, findings: Sequence[Finding]) -> None:
    content = {
        "complete": study.complete,
        "finished": study.record.finished,
        "frames": study.record.frames,
        "looked_for": study.diseases,
        "warnings": warnings(study),
        "gaps": [asdict(gap) for gap in study.record.gaps],
        "findings": [vars(finding) for finding in findings],
    }
    write_json(study.path / FINDINGS_FILE, content)


def _draw_top_findings(study: Study, model: Model, findings: Sequence[Finding]) -> None:
    across, down = min(len(findings), ACROSS), -(-len(findings) // ACROSS)
    sheet = PIL.Image.new("RGB", (across * TILE, down * (TILE + CAPTION)))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(17)
    for rank, found in enumerate(findings):
        left, top = rank % ACROSS * TILE, rank // ACROSS * (TILE + CAPTION)
        if (image := study.picture(found.key_frame)) is not None:
            tile, lesion = (
                np.asarray(ImageOps.pad(PIL.Image.fromarray(layer), (TILE - 8, TILE - 8)))
                for layer in (image, model.outline(image, found.label))
            )
            sheet.paste(PIL.Image.fromarray(outlined(tile, lesion)), (left + 4, top + 4))
        caption = f"{rank + 1}. {found.label}, score {found.score:.2f}\nframe {found.key_frame:,}"
        pen.multiline_text((left + 10, top + TILE + 2), caption, "white", font)
    with replacing(study.path / TOP_FINDINGS_FILE) as scratch:
        sheet.save(scratch, compress_level=1)
