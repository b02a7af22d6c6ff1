"""One DICOM frame's bytes as 8-bit RGB."""

import io
import struct
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from pydicom.encaps import encapsulate
from pydicom.pixels import get_decoder

from capsight.frames.dicom.header import JPEG, JPEG_2000, JPEG_LS, NATIVE, Header
from capsight.frames.images.jpeg import decode_jpeg
from capsight.frames.view import Image

ONE_FRAME = {"number_of_frames": 1, "pixel_representation": 0, "pixel_keyword": "PixelData"}


def decode_frame(header: Header, content: bytes) -> Image:
    """Raises whatever a decoder makes of damaged bytes."""
    if header.syntax in JPEG:
        return _from_jpeg(header, content)
    if header.syntax in JPEG_2000:
        samples = np.array(_opened(header, content, "JPEG2000"))
        bits = 8 * samples.itemsize  # Pillow has scaled them to fill the type.
    else:
        samples, bits = _from_pydicom(header, content), header.pixels.bits_stored
    if samples.itemsize > 1:
        samples = (samples >> max(bits - 8, 0)).astype(np.uint8)
    if samples.ndim == 2:
        return np.stack([samples] * 3, axis=-1)
    # The JPEG 2000 decoder has undone YBR_RCT and YBR_ICT itself.
    if header.pixels.photometric_interpretation.startswith("YBR_FULL"):
        return _from_ybr(samples)
    return np.ascontiguousarray(samples[..., :3])


def _opened(header: Header, content: bytes, kind: str) -> PIL.Image.Image:
    picture = PIL.Image.open(io.BytesIO(content), formats=(kind,))
    _check_size(header, *picture.size)
    return picture


def _check_size(header: Header, width: int, height: int) -> None:
    if (width, height) != (header.pixels.columns, header.pixels.rows):
        raise ValueError(f"it is {width} x {height}, which is not the size in the header")


def _from_jpeg(header: Header, content: bytes) -> Image:
    picture: Any = _opened(header, content, "JPEG")
    if picture.mode != "RGB":
        return np.array(picture.convert("RGB"))
    image = decode_jpeg(content, picture)
    # A stream that does not name its color space is taken for YBR, unless the header knows better.
    named = {"jfif", "adobe_transform"} & set(picture.info) or picture.layer[0][0] == ord("R")
    subsampled = picture.layer[0][1:3] != picture.layer[1][1:3]
    if header.pixels.photometric_interpretation == "RGB" and not (named or subsampled):
        picture = _opened(header, content, "JPEG")
        picture.draft("YCbCr", picture.size)  # that is, as stored
        return np.array(picture)
    return image


def _from_pydicom(header: Header, content: bytes) -> NDArray[Any]:
    if header.syntax in JPEG_LS:
        height, width = struct.unpack_from(">HH", content, content.index(b"\xff\xf7") + 5)
        _check_size(header, width, height)
    if header.syntax not in NATIVE:
        content = encapsulate([content])
    options: dict[str, Any] = vars(header.pixels) | ONE_FRAME
    return get_decoder(header.syntax).as_array(content, index=0, raw=True, **options)[0]


def _from_ybr(samples: NDArray[np.uint8]) -> Image:
    """By Pillow's tables: pydicom's floating point takes longer than classifying the frame."""
    picture = PIL.Image.frombytes("YCbCr", samples.shape[1::-1], samples.tobytes())
    return np.array(picture.convert("RGB"))
