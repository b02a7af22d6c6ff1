"""Frames that show their own number, and videos of them in every format."""

from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest

from capsight.frames.source import DamagedFrame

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


def loaded(load):
    try:
        return load()
    except DamagedFrame:
        return None


def pictures(source, start=0):
    """Every frame, None where it is damaged, with the numbering checked."""
    frames = list(source.read(start))
    assert [frame.index for frame in frames] == list(range(start, start + len(frames)))
    return [loaded(frame.load) for frame in frames]


@pytest.fixture(scope="session")
def kit():
    return SimpleNamespace(
        numbered=numbered,
        number_of=number_of,
        write_video=write_video,
        loaded=loaded,
        pictures=pictures,
        videos=VIDEOS,
    )


@pytest.fixture(scope="session", params=VIDEOS)
def video(request, tmp_path_factory):
    """100 numbered frames, in each format."""
    path = tmp_path_factory.mktemp("video") / request.param
    muxing = {"movflags": "faststart"} if path.suffix in (".mp4", ".mov") else None
    return write_video(path, [numbered(number) for number in range(100)], muxing=muxing)
