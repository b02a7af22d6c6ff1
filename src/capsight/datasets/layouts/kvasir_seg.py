"""KvasirCapsule-SEG and Kvasir-SEG, which hold polyps only."""

import re
from pathlib import Path

from capsight.datasets.layouts.folders import class_frames
from capsight.datasets.locating import child, files_below, video_of
from capsight.datasets.sample import Sample


def from_folder(root: Path, own_classes: bool) -> list[Sample]:
    images = child(root, "images")
    frames = files_below(images) if images and child(root, "masks") else []
    label = "polyp" if own_classes else "tumor"
    if frames and all(map(video_of, frames)):
        return class_frames(root, root, label, "kvasir-capsule")
    if frames and all(re.fullmatch(r"c[jk][0-9a-z]{23}", path.stem) for path in frames):
        return class_frames(root, root, label, "kvasir-seg")
    return []
