"""What differs between codecs: how damage is made to show, and how a key frame is told."""

from collections.abc import Iterator
from typing import Any

import av

from capsight.frames.images.jpeg import is_sound_jpeg

# FFmpeg's err_detect. With "explode" it reports what it would conceal without marking the frame,
# and with "buffer", a frame that ends long before its packet does.
CHECKS = {
    "hevc": "crccheck+explode",
    "mjpeg": "crccheck+explode",
    **dict.fromkeys(("msmpeg4v2", "msmpeg4", "wmv1", "wmv2"), "crccheck+buffer"),
}
USUAL_CHECKS = "crccheck"
ZEROS = bytes(32)
EMPTY_FRAME_BYTES = 10
# The bits of a packet's first byte that are all zero in a key frame.
PICTURE_TYPE_BITS = {"msmpeg4v2": 0xC0, "msmpeg4": 0xC0, "wmv1": 0xC0, "wmv2": 0x80}
PARSED = ("h264", "hevc", "mpeg1video", "mpeg2video", "mpeg4")  # FFmpeg looks inside these
RESETTING = ("vp8", "vp9", "wmv3", "vc1", "png")  # others whose key frames replace all references
IDR = 5


def may_be_key(codec: av.VideoCodecContext, packet: "av.Packet[Any]") -> bool:
    """For an AVI that has lost its index, in which FFmpeg calls every packet a key frame."""
    if codec.name in PICTURE_TYPE_BITS:
        return not memoryview(packet)[0] & PICTURE_TYPE_BITS[codec.name]
    return codec.name in PARSED or codec.codec.intra_only


def begins_afresh(codec: av.VideoCodecContext, key: "av.Packet[Any]") -> bool:
    """Whether no frame that is shown after this key frame may depend on one before it."""
    if codec.name == "h264":  # Any other I-frame may be passed over by later references.
        return IDR in _unit_types(bytes(key), codec.extradata or b"")
    # Raw frames are limited by the drive, which is fastest when it is read in order.
    return codec.name != "rawvideo" and (codec.name in RESETTING or may_be_key(codec, key))


def _unit_types(content: bytes, header: bytes) -> Iterator[int]:
    """H.264's units come after start codes, or after lengths of a size that the header gives."""
    if not header.startswith(b"\1"):
        yield from (unit[0] & 31 for unit in content.split(b"\0\0\1")[1:] if unit)
        return
    at, size = 0, int.from_bytes(header[4:5]) % 4 + 1
    while at + size < len(content):
        yield content[at + size] & 31
        at += size + int.from_bytes(content[at : at + size])


def is_repeat(codec: av.VideoCodecContext, packet: "av.Packet[Any]") -> bool:
    """MPEG-4's "same as before", for which the decoder returns nothing, or a frame it had kept."""
    return packet.size <= EMPTY_FRAME_BYTES and codec.name == "mpeg4"


def has_hole(codec: av.VideoCodecContext, packet: "av.Packet[Any]") -> bool:
    """Whether zeros replace some data, as a bad disk or copy leaves them. Decoders read on."""
    if codec.name == "mjpeg":  # A flat picture may be coded as zeros too.
        content = bytes(packet)
        return ZEROS in content and not is_sound_jpeg(content)
    if codec.name in ("h264", "hevc"):
        # They escape runs of zeros, except as padding between units that have start codes.
        content = bytes(packet)
        if ZEROS not in content:
            return False
        if (codec.extradata or b"").startswith(b"\1"):
            return True
        return any(ZEROS in unit.rstrip(b"\0") for unit in content.split(b"\0\0\1")[1:])
    return False
