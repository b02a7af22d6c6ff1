"""Lesion masks, from images or from boxes."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageDraw, ImageOps

from capsight.datasets.sample import Polygon, Sample
from capsight.datasets.yolo_labels import yolo_shapes
from capsight.errors import InputError
from capsight.frames.images import FORMATS
from capsight.frames.view import Mask

Size = tuple[int, int]  # width, height
DECODERS = (*FORMATS, "GIF")
LABEL_LEVELS = 8  # a lossless mask with at most this many values holds labels, not gray edges
JPEG_NOISE = 16  # a JPEG mask with nothing brighter is empty
FAINT = 32  # levels up to this may be noise on the background,
SPECKS = 16  # and are, if they break into more patches than this,
SPECK_PIXELS = 16  # which are smaller than this on average


def read_mask(sample: Sample, shape: Sequence[int]) -> Mask | None:
    """The lesion in a frame of this shape, or None where the dataset does not mark it."""
    if sample.mask is None:
        return None
    size = shape[1], shape[0]
    if sample.boxes:
        is_yolo = sample.mask.suffix.lower() == ".txt" and sample.row is None  # A table has rows.
        return _filled([_in_pixels(b, size) if is_yolo else b for b in sample.boxes], size)
    if reader := BOX_READERS.get(sample.mask.suffix.lower()):
        return _filled(reader(sample.mask, size), size)
    _check_size(sample.mask, image_size(sample.mask), size)
    try:
        with PIL.Image.open(sample.mask, formats=DECODERS) as image:
            return _marked(ImageOps.exif_transpose(image), lossy=image.format == "JPEG")
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{sample.mask} is damaged ({error}). Export it again.") from None


def is_boxes(sample: Sample) -> bool:
    """Whether the sample's mask is only as exact as a box."""
    return bool(sample.boxes or (sample.mask and sample.mask.suffix.lower() in BOX_READERS))


def check_mask(sample: Sample, size: Size) -> None:
    """Raise what `read_mask` would, as far as that shows without decoding an image."""
    if sample.mask is not None and not sample.boxes:
        if reader := BOX_READERS.get(sample.mask.suffix.lower()):
            reader(sample.mask, size)
        else:
            _check_size(sample.mask, image_size(sample.mask), size)


def image_size(path: Path) -> Size:
    """An image's upright size, from its header."""
    try:
        with PIL.Image.open(path, formats=DECODERS) as image:
            # Asking a PNG for EXIF that its header lacks would decode the whole file.
            has_exif = image.format != "PNG" or "exif" in image.info
            turned = has_exif and image.getexif().get(0x0112) in (5, 6, 7, 8)
            return (image.height, image.width) if turned else image.size
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        raise InputError(f"{path} is not a readable image. Export it again.") from None


def _check_size(path: Path, size: Size, frame: Size) -> None:
    if size != frame:
        raise InputError(
            f"the mask {path} is {size[0]} x {size[1]} but its frame is {frame[0]} x {frame[1]}. "
            "Export masks at the frame's size."
        )


def _marked(image: PIL.Image.Image, lossy: bool) -> Mask:
    if image.mode in ("1", "L", "F") or image.mode.startswith("I"):
        values = np.asarray(image).astype(np.float32)
    else:
        rgba = np.asarray(image.convert("RGBA")).astype(np.float32)
        alpha, values = rgba[..., 3], rgba[..., :3].max(axis=2)
        if alpha.min() == 0 and alpha.any():
            # A layer from a paint program is marked where it is not clear, whatever the color,
            # unless it shows marks on black.
            shown = values[alpha > alpha.max() / 2]
            values = values * (alpha > 0) if shown.min() == 0 and shown.any() else alpha
        if image.mode == "P" and values.min() > 0:  # A color map: the first entry is background.
            return np.asarray(image) > 0
    levels = np.unique(values)
    if image.mode != "F":
        values = _less_noise(values)
    if lossy:
        return values > max(values.max() / 2, JPEG_NOISE if values.max() > 2 else 0)
    if values.min() == 0 and len(levels) <= LABEL_LEVELS:
        return values > 0
    return values > values.max() / 2


def _less_noise(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Label indexes are as faint as noise, but they fill whole regions."""
    from skimage.measure import label

    faint = np.where(values <= FAINT, values, 0).astype(np.int32)
    patches = label(faint, background=-1, connectivity=1).max() if faint.any() else 0
    noisy = patches > max(SPECKS, np.count_nonzero(faint) / SPECK_PIXELS)
    return np.where(values <= FAINT, 0, values) if noisy else values


def _filled(polygons: Sequence[Polygon], size: Size) -> Mask:
    canvas = PIL.Image.new("1", size)
    for polygon in polygons:
        ImageDraw.Draw(canvas).polygon([(round(x), round(y)) for x, y in polygon], fill=1)
    return np.asarray(canvas.convert("L")) > 0


def _box(left: float, top: float, right: float, bottom: float) -> Polygon:
    """The corners of a box whose right and bottom edges are exclusive."""
    if not (0 < right - left < 1e6 and 0 < bottom - top < 1e6 and math.hypot(left, top) < 1e6):
        raise ValueError("a box is empty or out of range")
    return (left, top), (right - 1, top), (right - 1, bottom - 1), (left, bottom - 1)


def _yolo(path: Path, size: Size) -> list[Polygon]:
    return [_in_pixels(shape, size) for _, shape in yolo_shapes(path)]


def _in_pixels(shape: Polygon, size: Size) -> Polygon:
    corners = tuple((x * size[0], y * size[1]) for x, y in shape)
    return _box(*corners[0], *corners[1]) if len(corners) == 2 else corners


def _pascal_voc(path: Path, size: Size) -> list[Polygon]:
    try:
        root = ElementTree.parse(path).getroot()
        if root.tag != "annotation":
            raise ValueError("no <annotation>")
        stated = [round(float(root.findtext(f"size/{side}") or 0)) for side in ("width", "height")]
        boxes = [
            _box(*(float(box.findtext(edge, "")) for edge in ("xmin", "ymin", "xmax", "ymax")))
            for box in root.iterfind("object/bndbox")
        ]
    except (ElementTree.ParseError, ValueError, OverflowError, LookupError) as error:
        raise InputError(f"{path} does not hold Pascal VOC boxes ({error}).") from None
    if all(stated):
        _check_size(path, (stated[0], stated[1]), size)
    return boxes


BOX_READERS: dict[str, Callable[[Path, Size], list[Polygon]]] = {".xml": _pascal_voc, ".txt": _yolo}
