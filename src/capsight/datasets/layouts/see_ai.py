"""SEE-AI: a folder of frames, and one with a YOLO label file for each, empty if it is normal."""

import logging
from pathlib import Path

from capsight.datasets.locating import child, files_below
from capsight.datasets.sample import Sample
from capsight.datasets.yolo_labels import labelled
from capsight.detector import NORMAL

log = logging.getLogger(__name__)

SOURCE = "see-ai"
TABLE = "all_annotation.csv"  # It only counts what the label files hold.
# In the order of their numbers.
LABELS = {
    "angiodysplasia": "angiectasia",
    **{name: name for name in ("erosion", "stenosis", "lymphangiectasia", "lymph follicle")},
    **dict.fromkeys(("smt", "polyp-like"), "tumor"),
    **{name: name for name in ("bleeding", "diverticulum", "erythema", "foreign body", "vein")},
}


def from_folder(root: Path, own_classes: bool) -> list[Sample]:
    images, texts = child(root, "see_ai_project_all_images"), child(root, "see_ai_project_all_txt")
    if not (images and texts):
        return []
    files, paths = {file.stem: file for file in files_below(texts, [".txt"])}, files_below(images)
    frames = [
        Sample(path, path.relative_to(root).as_posix(), NORMAL, None, files[path.stem], SOURCE)
        for path in paths
        if path.stem in files
    ]
    if unlabelled := len(paths) - len(frames):
        log.warning(f"{root}: {unlabelled:,} frames have no label file, and are left out.")
    return labelled(frames, dict(enumerate(LABELS if own_classes else LABELS.values())))
