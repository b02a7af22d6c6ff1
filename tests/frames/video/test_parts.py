"""Parts give the frames of an unbroken read, or say that they do not."""

import numpy as np
import PIL.Image
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import capsight
from capsight.frames.source import DamagedFrame, Diverged
from capsight.frames.sources import open_source
from capsight.frames.synthetic import synthetic_frame
from capsight.frames.video import keys, parts
from tests.frames.video.test_seeking import cuts, edit, encodings, formats, recipe
from tests.frames.writers import VIDEOS, numbered, write_dicom, write_video

IMAGES = [numbered(number) for number in range(130)]
UNSPLIT = ("open-groups.mp4", "open-groups.avi", "raw.avi", "ffv1.mkv")


@pytest.fixture(scope="module", autouse=True)
def short_parts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "SHORTEST", 10)
        yield


def seen(frame):
    try:
        return frame.index, frame.check, frame.load().tobytes()
    except DamagedFrame:
        return frame.index, frame.check, None


def unbroken(path):
    with open_source(path) as source:
        return list(map(seen, source.read())), source.gaps


def in_parts(path):
    """The frames that count, the number of parts, and the gaps: None if they diverged."""
    frames = []
    with open_source(path) as source:
        try:
            with source.parts() as supply:
                every = list(supply)
                for part in every:
                    frames.extend(map(seen, part))
        except Diverged:
            return frames, len(every), None
        return frames, len(every), source.gaps


def assert_nothing_wrong_counts(path):
    (expected, gaps), (frames, _, found) = unbroken(path), in_parts(path)
    assert frames == (expected[: len(frames)] if found is None else expected)
    assert found in (None, gaps)


@pytest.mark.parametrize("name", VIDEOS)
def test_common_videos_are_split_and_give_the_same_frames(name, tmp_path):
    path = write_video(tmp_path / name, IMAGES)
    frames, count, gaps = in_parts(path)
    assert (frames, gaps) == unbroken(path)
    assert (count > 2) == (name not in UNSPLIT)


@pytest.mark.parametrize("kind", ["h264", "mpeg2"])
def test_video_in_dicom_is_split(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("tests.frames.writers.GOOD_VIDEOS", {})
    path = write_dicom(tmp_path / "a.dcm", IMAGES, kind)
    frames, count, gaps = in_parts(path)
    assert (frames, gaps) == unbroken(path)
    assert count > 2


@settings(max_examples=25, phases=[Phase.generate])
@given(formats, encodings, cuts, st.sampled_from([1, 50]), st.none() | st.floats(0.2, 0.9))
def test_no_encoding_cut_or_hole_lets_a_wrong_frame_count(
    tmp_path_factory, format, encoding, ranges, held, hole
):
    codec, suffix = format
    path = tmp_path_factory.mktemp("encoded") / f"a.{suffix}"
    write_video(path, [IMAGES[n // held] for n in range(110)], recipe(codec, *encoding))
    if ranges and suffix in ("mp4", "mov") and not encoding[3]:
        edit(path, ranges)
    if hole and held == 1:
        content = bytearray(path.read_bytes())
        at = int(hole * len(content))
        content[at : at + 300] = bytes(len(content[at : at + 300]))
        path.write_bytes(content)
    assert_nothing_wrong_counts(path)


def test_the_last_part_tells_that_the_video_breaks_off(tmp_path):
    path = write_video(tmp_path / "h264.mkv", IMAGES)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    frames, count, gaps = in_parts(path)
    assert (frames, gaps) == unbroken(path)
    assert count > 2
    assert gaps[0].first_frame == len(frames)


@pytest.fixture
def misnumbering(monkeypatch):
    seek = keys.KeyIndex.seek

    def misnumbered(*arguments):
        return ((number + 2, packet) for number, packet in seek(*arguments))

    monkeypatch.setattr(keys.KeyIndex, "seek", misnumbered)


def test_a_misnumbered_part_is_noticed_among_equal_frames(misnumbering, tmp_path):
    path = write_video(tmp_path / "png.mov", [IMAGES[0]] * 30 + IMAGES[:5])
    assert in_parts(path)[2] is None


def results(study):
    files = [study.path / "frames.csv", study.path / "findings.json"]
    files += [*sorted(study.path.glob("masks/*")), *sorted(study.scan_folder.glob("*.jpg"))]
    return {file.name: file.read_bytes() for file in files}, study.column("check").tolist()


@pytest.mark.parametrize("faulty", [False, True])
def test_a_scan_is_the_same_for_any_number_of_workers(faulty, drawn_model, tmp_path, request):
    labels = ["bleeding" if n % 17 < 2 else "normal" for n in range(150)]
    images = [synthetic_frame(label, seed, 96)[0] for seed, label in enumerate(labels)]
    path = write_video(tmp_path / "h264.mp4", images)
    alone = capsight.scan(path, tmp_path / "1", drawn_model, masks=True, workers=1)
    assert np.asarray(PIL.Image.open(alone.path / "masks" / "17.png")).any()
    if faulty:
        request.getfixturevalue("misnumbering")
    shared = capsight.scan(path, tmp_path / "8", drawn_model, masks=True, workers=8)
    assert results(shared) == results(alone)
