"""Opening an input, whatever it is."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from capsight.errors import InputError, some
from capsight.frames.images.source import FolderSource, ImageSource
from capsight.frames.inventory import Inventory
from capsight.frames.kinds import START_BYTES, FileKind, kind_by_start
from capsight.frames.outages import reaching
from capsight.frames.source import Crop, DamagedFrame, Source

CLOSED = {
    FileKind.VENDOR: "only the capsule vendor's software can read .gvi and .gvf files. Open "
    "the study there, export it as a video (AVI, MPG or MP4), as DICOM or as images, and scan the "
    "export.",
    FileKind.ARCHIVE: "it is a packed archive. Unpack it, and scan what it holds.",
}
PLURALS = {
    FileKind.VIDEO: "videos",
    FileKind.DICOM: "DICOM files",
    FileKind.IMAGE: "images",
    FileKind.ODD_IMAGE: "images that are not named or saved as JPEG, PNG, BMP, TIFF or WebP",
}


def open_source(path: str | os.PathLike[str], crop: Crop | None = None) -> Source:
    """Open a video, a DICOM file, a folder of frames or one image. `crop` cuts every frame."""
    path = Path(path)
    with reaching(path), ExitStack() as stack:
        source = stack.enter_context(_open_folder(path) if path.is_dir() else _open_file(path))
        source.crop = crop
        if crop is not None:
            with suppress(DamagedFrame, IndexError):  # so that a bad crop starts nothing
                source.fetch(0)
        stack.pop_all()
    return source


def _open_file(path: Path) -> Source:
    if not path.is_file():
        cause = "not a regular file" if path.exists() else "no such file or folder"
        raise InputError(f"{path}: {cause}. Give a video, a DICOM file, a folder or an image.")
    inventory = Inventory(path)
    with path.open("rb") as file:
        start = file.read(START_BYTES)
    kinds = (inventory.files[path.name].kind, kind_by_start(start))
    if not start:
        raise InputError(f"{path}: the file is empty. Export or copy it again.")
    for kind in kinds:
        if kind in CLOSED:
            raise InputError(f"{path}: {CLOSED[kind]}")
    if kinds[1] is FileKind.DICOM:
        from capsight.frames.dicom.source import open_dicom_file

        return open_dicom_file(inventory)
    # A bare MJPEG stream begins as a JPEG does, and must not pass for its first frame.
    if {FileKind.IMAGE, FileKind.ODD_IMAGE}.intersection(kinds) and kinds[0] is not FileKind.VIDEO:
        return ImageSource(inventory)
    from capsight.frames.video.source import VideoSource

    return VideoSource(inventory)


def _open_folder(path: Path) -> Source:
    inventory = Inventory(path)
    held = {kind: inventory.named(kind) for kind in PLURALS}
    with ExitStack() as stack:
        source: Source | None = None
        if held[FileKind.DICOM]:
            from capsight.frames.dicom.source import open_dicom_folder

            source = open_dicom_folder(inventory)
            if source:
                stack.enter_context(source)
            else:  # only reports and directories
                held[FileKind.DICOM] = []
        _refuse_unread(path, {kind: names for kind, names in held.items() if names})
        stack.pop_all()
    if source:
        return source
    if held[FileKind.IMAGE]:
        return FolderSource(inventory)
    for kind, advice in CLOSED.items():
        if names := inventory.named(kind):
            raise InputError(f"{path / names[0]}: {advice}")
    raise InputError(f"{path}: the folder holds no JPEG, PNG, BMP, TIFF, WebP or DICOM frames.")


def _refuse_unread(path: Path, held: dict[FileKind, list[str]]) -> None:
    found = " and ".join(f"{PLURALS[kind]} ({some(names)})" for kind, names in held.items())
    if len(held) > 1:
        raise InputError(
            f"{path}: it holds {found}, and one study would leave some unread. Scan one file or "
            "subfolder, give each kind a folder of its own, or use `capsight batch`."
        )
    if FileKind.VIDEO in held:
        raise InputError(f"{path}: it holds {found}. Scan one, or use `capsight batch`.")
    if FileKind.ODD_IMAGE in held:
        raise InputError(f"{path}: it holds only {found}. Rename or convert them.")
