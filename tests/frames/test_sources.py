import os
import shutil
import socket

import av
import numpy as np
import PIL.Image
import pytest

from capsight.errors import InputError
from capsight.frames import fingerprint, limits
from capsight.frames.sources import open_source


def digest(path):
    with open_source(path) as source:
        return source.fingerprint()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"not a video\n" * 99, "not a readable video"),
        ("a.txt", b"Notes on the study.\n" * 99, "not a readable video"),
        ("a.png", b"not an image", "not a JPEG, PNG"),
        ("a.dcm", bytes(128) + b"DICM" + bytes(50), "DICOM header"),
        ("a.gvi", b"closed", "vendor's software.*export it as a video"),
        ("A.GVF", b"closed", "vendor's software"),
    ],
)
def test_unusable_file_is_named_with_the_cause(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        open_source(tmp_path / name)


@pytest.mark.parametrize(
    ("inside", "message"), [("a.txt", "holds no"), ("a.gvi", "vendor"), ("a.mp4", "capsight batch")]
)
def test_folder_without_frames_says_what_it_holds(inside, message, tmp_path):
    (tmp_path / inside).write_bytes(b"x")
    with pytest.raises(InputError, match=message):
        open_source(tmp_path)


def test_missing_input_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.mp4: no such file"):
        open_source(tmp_path / "gone.mp4")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_pipe_is_refused_rather_than_waited_on(tmp_path):
    os.mkfifo(tmp_path / "a.png")
    for path in (tmp_path / "a.png", tmp_path):
        with pytest.raises(InputError):
            open_source(path)


def test_sound_alone_is_refused(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        hush = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
        hush.sample_rate = 8000
        container.mux(stream.encode(hush))
    with pytest.raises(InputError, match="no video track"):
        open_source(tmp_path / "a.mkv")


PLAYLISTS = {
    "m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    "ffconcat": "ffconcat version 1.0\nfile {}\n",
}


@pytest.mark.parametrize("kind", PLAYLISTS)
@pytest.mark.parametrize("suffix", [None, "mp4", "avi"])
def test_playlist_opens_no_other_file_and_no_url(kind, suffix, kit, tmp_path):
    kit.write_video(tmp_path / "h264.ts", [kit.numbered(number) for number in range(30)])
    path = tmp_path / f"list.{suffix or kind}"
    path.write_text(PLAYLISTS[kind].format("h264.ts"), encoding="utf-8")
    if suffix is None:
        with av.open(str(path)) as unguarded:  # Left to itself, FFmpeg does follow it.
            assert next(unguarded.decode(video=0))
    with pytest.raises(InputError, match="playlist"):
        open_source(path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/h264.ts"
        path.write_text(PLAYLISTS[kind].format(url), encoding="utf-8")
        with pytest.raises(InputError, match="playlist"):
            open_source(path)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("name", ["frame%03d.mp4", "検査 №1.mp4", "no suffix"])
def test_a_videos_name_means_nothing_to_the_decoder(name, kit, tmp_path):
    kit.write_video(tmp_path / "h264.mp4", [kit.numbered(3)]).rename(tmp_path / name)
    with open_source(tmp_path / name) as source:
        (frame,) = source.read()
        assert (source.kind, frame.name, kit.number_of(frame.load())) == ("video", name, 3)


@pytest.mark.parametrize("name", ["h264.mp4", "h264.ts", "mpeg2.mpg", "mjpeg.avi", "a.png"])
def test_frame_past_the_size_limit_is_refused_on_opening(name, kit, tmp_path):
    huge = np.zeros((3600, 3600, 3), np.uint8)
    if name == "a.png":
        PIL.Image.fromarray(huge).save(tmp_path / name, compress_level=1)
    else:
        codec, pixels, _ = kit.videos[name]
        options = {"preset": "ultrafast"} if codec == "libx264" else {}
        kit.write_video(tmp_path / name, [huge], (codec, pixels, options))
    with pytest.raises(InputError, match="past the limit"):
        open_source(tmp_path / name)


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv", "folder"])
def test_frame_count_has_a_limit(name, kit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FRAMES", 9)
    images, path = [kit.numbered(number) for number in range(10)], tmp_path / name
    if name == "folder":
        path.mkdir()
        for number, image in enumerate(images):
            PIL.Image.fromarray(image).save(path / f"{number}.bmp")
    else:
        kit.write_video(path, images)
    with pytest.raises(limits.PastLimit, match="limit of 9 frames"):
        open_source(path)


def test_fingerprint_follows_the_content_and_not_the_place(kit, tmp_path):
    path = kit.write_video(tmp_path / "raw.avi", [kit.numbered(number) for number in range(20)])
    assert digest(shutil.copyfile(path, tmp_path / "renamed.avi")) == digest(path)
    before, content = digest(path), bytearray(path.read_bytes())
    content[400_000] ^= 1
    path.write_bytes(content)
    assert digest(path) != before


@pytest.mark.parametrize("budget", [fingerprint.BUDGET, 3 * 4096], ids=["whole", "sampled"])
def test_folders_fingerprint_sees_other_names_and_pixels(budget, kit, tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint, "BUDGET", budget)
    (folder := tmp_path / "a").mkdir()
    for number in range(3):
        PIL.Image.fromarray(kit.numbered(number)).save(folder / f"{number}.bmp")
    seen = {digest(folder)}
    (folder / "Thumbs.db").write_bytes(b"x")
    assert {digest(folder), digest(shutil.copytree(folder, tmp_path / "b"))} == seen
    PIL.Image.fromarray(kit.numbered(9)).save(folder / "1.bmp")  # of the same length
    seen.add(digest(folder))
    (folder / "2.bmp").rename(folder / "3.bmp")
    assert len(seen | {digest(folder)}) == 3
