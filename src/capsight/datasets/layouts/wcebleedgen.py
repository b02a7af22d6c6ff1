"""WCEBleedGen: a folder of bleeding frames with their masks, and one of normal frames."""

from pathlib import Path

from capsight.datasets.layouts.folders import class_frames
from capsight.datasets.locating import child
from capsight.datasets.sample import Sample
from capsight.detector import NORMAL

SOURCE = "wcebleedgen"
LABELS = {"non-bleeding": NORMAL}


def from_folder(root: Path, own_classes: bool) -> list[Sample]:
    bleeding, normal = child(root, "bleeding"), child(root, "non-bleeding", "non_bleeding")
    if not (bleeding and normal):
        return []
    return [
        *class_frames(root, bleeding, "bleeding", SOURCE),
        *class_frames(root, normal, NORMAL, SOURCE),
    ]
