"""Frames that show their own number, and videos and DICOM files of them in every format."""

import io
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import PIL.Image
import pydicom
from pydicom import uid
from pydicom.encaps import encapsulate, encapsulate_extended
from pydicom.pixels import convert_color_space, get_encoder

BITS = 10
QUIET = "log-level=none:pools=1:frame-threads=1"
FINE = {"qmin": "2", "qmax": "2"}
# name: codec, pixel format, options. Groups are short, so that a short video has several.
VIDEOS = {
    "h264.mp4": ("libx264", "yuv420p", {"g": "20", "x264-params": "b-adapt=0"}),
    "open-groups.mp4": ("libx264", "yuv420p", {"g": "19", "x264-params": "open-gop=1:b-adapt=0"}),
    "open-groups.avi": ("libx264", "yuv420p", {"g": "19", "x264-params": "open-gop=1:b-adapt=0"}),
    "h264.mov": ("libx264", "yuv420p", {"g": "20", "bf": "0"}),
    "h264.mkv": ("libx264", "yuv420p", {"g": "20"}),
    "h264.avi": ("libx264", "yuv420p", {"g": "20"}),
    "h264.ts": ("libx264", "yuv420p", {"g": "20"}),
    "bare.h264": ("libx264", "yuv420p", {"g": "20"}),
    "hevc.mp4": ("libx265", "yuv420p", {"g": "19", "x265-params": QUIET + ":b-adapt=0"}),
    "hevc.mkv": ("libx265", "yuv420p10le", {"g": "19", "x265-params": QUIET}),
    "mpeg1.mpg": ("mpeg1video", "yuv420p", {"g": "12", "bf": "2", **FINE}),
    "mpeg2.mpg": ("mpeg2video", "yuv420p", {"g": "12", "bf": "2", **FINE}),
    "mpeg4.avi": ("mpeg4", "yuv420p", {"g": "12", "bf": "2", **FINE}),
    "mpeg4.mp4": ("mpeg4", "yuv420p", {"g": "12", **FINE}),
    "mjpeg.avi": ("mjpeg", "yuvj420p", FINE),
    "mjpeg.mov": ("mjpeg", "yuvj422p", FINE),
    "msmpeg4.avi": ("msmpeg4", "yuv420p", {"g": "12", **FINE}),
    "msmpeg4.wmv": ("msmpeg4", "yuv420p", {"g": "12", **FINE}),
    "wmv2.wmv": ("wmv2", "yuv420p", {"g": "12", **FINE}),
    "ffv1.mkv": ("ffv1", "bgr0", {"level": "3", "g": "1"}),
    "png.mov": ("png", "rgb24", {}),
    "raw.avi": ("rawvideo", "bgr24", {}),
}
# As an exporter writes them at good quality, with the encoders' own groups.
GOOD_VIDEOS = {
    "h264.mp4": ("libx264", "yuv420p", {"crf": "18", "preset": "veryfast"}),
    "hevc.mp4": ("libx265", "yuv420p", {"crf": "18", "preset": "ultrafast", "x265-params": QUIET}),
    **{name: VIDEOS[name] for name in ("mpeg1.mpg", "mpeg2.mpg", "mpeg4.avi", "mjpeg.avi")},
    "wmv2.wmv": VIDEOS["wmv2.wmv"],
    "msmpeg4.avi": VIDEOS["msmpeg4.avi"],
}
WALL = np.random.default_rng(0).integers(-12, 12, (400, 1400, 1)) + np.array([190, 110, 70])


def numbered(number, height=96, width=128):
    """A moving texture, under a strip that spells the number in two grays."""
    image = WALL[:height, number % 1000 : number % 1000 + width].astype(np.uint8)
    bits = number >> (np.arange(width) * BITS // width) & 1
    image[:16] = 70 + 120 * bits[:, None]
    return image


def number_of(image):
    middles = ((np.arange(BITS) + 0.5) * image.shape[1] / BITS).astype(int)
    return int(((image[8, middles, 1] > 127) << np.arange(BITS)).sum())


def write_video(path, images, recipe=None, *, times=None, audio=False, muxing=None, **tags):
    codec_name, pixels, options = recipe or VIDEOS[path.name]
    with av.open(str(path), "w", container_options=muxing or {}) as container:
        stream = container.add_stream(codec_name, rate=25, options=options)
        codec = stream.codec_context
        codec.height, codec.width = images[0].shape[:2]
        codec.pix_fmt, codec.thread_count = pixels, 1
        for name, value in tags.items():
            setattr(codec, name, value)
        if audio:
            sound = container.add_stream("mp2", rate=32000, layout="mono")
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, format="rgb24").reformat(
                format=pixels,
                dst_colorspace=tags.get("colorspace"),
                dst_color_range=tags.get("color_range"),
            )
            frame.pts, frame.time_base = times[index] if times else index, Fraction(1, 25)
            container.mux(stream.encode(frame))
            if audio:
                hush = av.AudioFrame.from_ndarray(np.zeros((1, 1280), np.int16), layout="mono")
                hush.sample_rate, hush.pts = 32000, index * 1280
                container.mux(sound.encode(hush))
        container.mux(stream.encode())
    return path


def write_folder(path, images, suffix):
    path.mkdir()
    for index, image in enumerate(images):
        options = {"quality": 95} if suffix == "jpg" else {"lossless": True, "compress_level": 1}
        PIL.Image.fromarray(image).save(path / f"{index}.{suffix}", **options)
    return path


def _saved(image, kind, **options):
    buffer = io.BytesIO()
    PIL.Image.fromarray(image).save(buffer, kind, **options)
    return buffer.getvalue()


def _unmarked_rgb_jpeg(image):
    """Components that are R, G and B, with nothing in the stream to say so."""
    buffer = io.BytesIO()
    picture = PIL.Image.frombytes("YCbCr", image.shape[1::-1], image.tobytes())
    picture.save(buffer, "JPEG", quality=98, subsampling=0)
    return b"\xff\xd8" + buffer.getvalue()[20:]  # less the JFIF segment


def _ybr(image):
    return convert_color_space(image, "RGB", "YBR_FULL")


def _ybr_422(image):
    pairs = _ybr(image).reshape(-1, 6)
    return pairs[:, [0, 3, 1, 2]].tobytes()


def _by_pydicom(syntax):
    def encode(image):
        options = dict(zip(("rows", "columns", "samples_per_pixel"), image.shape, strict=True))
        options |= {"bits_allocated": 8, "bits_stored": 8, "pixel_representation": 0}
        options |= {"photometric_interpretation": "RGB", "planar_configuration": 0}
        return get_encoder(syntax).encode(image, number_of_frames=1, **options)

    return encode


PLAIN = uid.ExplicitVRLittleEndian
_jpeg = partial(_saved, kind="JPEG", quality=98)
_j2k = partial(_saved, kind="JPEG2000", no_jp2=True)
# name: transfer syntax, photometric interpretation, a frame's bytes or a video's name, lossless
DICOMS = {
    "plain": (PLAIN, "RGB", np.ndarray.tobytes, True),
    "implicit": (uid.ImplicitVRLittleEndian, "RGB", np.ndarray.tobytes, True),
    "planar": (PLAIN, "RGB", lambda image: image.transpose(2, 0, 1).tobytes(), True),
    "12-bit": (PLAIN, "RGB", lambda image: (image.astype("<u2") << 4).tobytes(), True),
    "ybr": (PLAIN, "YBR_FULL", lambda image: _ybr(image).tobytes(), False),
    "ybr-422": (PLAIN, "YBR_FULL_422", _ybr_422, False),
    "jpeg": (uid.JPEGBaseline8Bit, "YBR_FULL_422", _jpeg, False),
    "jpeg-called-rgb": (uid.JPEGBaseline8Bit, "RGB", _jpeg, False),
    "jpeg-rgb": (uid.JPEGBaseline8Bit, "RGB", _unmarked_rgb_jpeg, False),
    "j2k": (uid.JPEG2000Lossless, "RGB", _j2k, True),
    "j2k-rct": (uid.JPEG2000Lossless, "YBR_RCT", partial(_j2k, mct=1), True),
    "j2k-ict": (uid.JPEG2000, "YBR_ICT", partial(_j2k, mct=1, irreversible=True), False),
    "jpeg-ls": (uid.JPEGLSLossless, "RGB", _by_pydicom(uid.JPEGLSLossless), True),
    "rle": (uid.RLELossless, "RGB", _by_pydicom(uid.RLELossless), True),
    "mpeg2": (uid.MPEG2MPML, "YBR_PARTIAL_420", "mpeg2.mpg", False),
    "h264": (uid.MPEG4HP41, "YBR_PARTIAL_420", "h264.mp4", False),
    "h264-ts": (uid.MPEG4HP41F, "YBR_PARTIAL_420", "h264.ts", False),
    "h264-bare": (uid.MPEG4HP41, "YBR_PARTIAL_420", "bare.h264", False),
    "hevc": (uid.HEVCMP51, "YBR_PARTIAL_420", "hevc.mp4", False),
}


def write_dicom(path, images, kind="plain", *, pieces=1, table=True, **elements):
    syntax, color, encode, _ = DICOMS[kind]
    dataset = pydicom.Dataset()
    dataset.file_meta = pydicom.FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.SOPClassUID = uid.VLEndoscopicImageStorage
    if len(images) > 1:
        dataset.SOPClassUID, dataset.NumberOfFrames = uid.VideoEndoscopicImageStorage, len(images)
    dataset.SOPInstanceUID = uid.generate_uid()
    dataset.PatientID, dataset.StudyInstanceUID, dataset.SeriesInstanceUID = "7", "1.2", "1.2.3"
    dataset.Rows, dataset.Columns, dataset.SamplesPerPixel = images[0].shape
    dataset.PhotometricInterpretation, dataset.PlanarConfiguration = color, int(kind == "planar")
    dataset.BitsAllocated, dataset.BitsStored = (16, 12) if kind == "12-bit" else (8, 8)
    dataset.HighBit, dataset.PixelRepresentation = dataset.BitsStored - 1, 0
    if isinstance(encode, str):
        recipe = GOOD_VIDEOS.get(encode)
        with TemporaryDirectory() as folder:
            frames = [write_video(Path(folder, encode), images, recipe).read_bytes()]
        table = False
    else:
        frames = [bytes(encode(image)) for image in images]
    if syntax in (PLAIN, uid.ImplicitVRLittleEndian):
        dataset.PixelData = b"".join(frames)
    elif table == "extended":
        dataset.PixelData, dataset.ExtendedOffsetTable, _ = encapsulate_extended(frames)
    else:
        dataset.PixelData = encapsulate(frames, pieces, table)
    dataset.update(elements)
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path
