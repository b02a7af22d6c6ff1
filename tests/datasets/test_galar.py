from collections import Counter

import pytest

from capsight.datasets.reading import read_datasets
from capsight.errors import InputError

COLUMNS = (
    "index,z-line,pylorus,ampulla of vater,ileocecal valve,section,mouth,esophagus,stomach,"
    "small intestine,colon,ulcer,polyp,active bleeding,blood,erythema,erosion,angiectasia,IBD,"
    "foreign body,esophagitis,varices,hematin,celiac,cancer,lymphangioectasis,frame,bubbles"
)
SHOWN = [(), ("pylorus", "bubbles"), ("ulcer", "blood", "active bleeding"), ("IBD",), ("polyp",)]


def write_table(path, shown):
    """Its frames are numbered 100, 105, and so on."""
    lines = [COLUMNS]
    for i, names in enumerate(shown):
        cells = {"index": i, "frame": 100 + 5 * i, "section": "stomach", "stomach": 1}
        lines.append(",".join(str(cells.get(c, int(c in names))) for c in COLUMNS.split(",")))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def frames(folder, count=5):
    return [f"{folder}/frame_{100 + 5 * i:06d}.PNG" for i in range(count)]


@pytest.fixture
def labels(tmp_path):
    folder = tmp_path / "Galar_labels_and_metadata" / "Labels"
    for video in (5, 61):
        write_table(folder / f"{video}.csv", SHOWN)
    (folder.parent / "metadata.csv").write_text("File Name,Capsule System\n5,Olympus", "utf-8")
    return folder


def test_the_tables_alone_give_each_frames_labels_and_its_place_in_its_folder(labels):
    samples = read_datasets([labels / "5.csv"], need_frames=False)
    assert [(s.video, s.frame, s.labels) for s in samples] == [
        ("5", 0, ("normal",)),
        ("5", 1, ("normal",)),
        ("5", 2, ("bleeding", "ulcer")),
        ("5", 3, ("ibd",)),
        ("5", 4, ("tumor",)),
    ]
    assert read_datasets([labels], need_frames=False)[:5] == samples
    own = read_datasets([labels / "5.csv"], need_frames=False, own_classes=True)
    assert [s.labels for s in own[1:3]] == [("pylorus",), ("active bleeding", "blood", "ulcer")]


@pytest.mark.parametrize("place", ["{}", "Galar_Frames_1_to_80/{}", "Frames/{:03d}"])
def test_the_download_is_read_with_its_authors_test_videos_as_a_fold(labels, put, place):
    names = frames(place.format(5)) + frames(place.format(61))
    root = put(*names)
    for named in (root, labels):
        samples = read_datasets([named])
        assert [s.path for s in samples] == [root / name for name in names]
        assert {(s.group, s.fold) for s in samples} == {("galar-5", None), ("galar-61", "test")}


def test_corrected_labels_come_before_the_first_ones(labels, tmp_path):
    write_table(tmp_path / "20251215_Labels_Updated" / "5.csv", [("erosion",)])
    assert [s.label for s in read_datasets([tmp_path], need_frames=False)] == ["erosion"]


def test_a_part_of_the_download_is_used_and_none_is_refused(labels, put, caplog):
    with pytest.raises(InputError, match="none of Galar's frames"):
        read_datasets([labels])
    assert len(read_datasets([put(*frames("61"))])) == 5
    assert "5 of 10 frames" in caplog.text


def test_thinning_spreads_over_the_video_and_spares_a_rare_lesion(put):
    root = put(*frames("1", 43))
    write_table(root / "Labels" / "1.csv", [()] * 40 + [("ulcer",)] * 3)
    samples = read_datasets([root], per_video=4)
    assert [s.frame for s in samples] == [0, 10, 20, 30, 40, 41, 42]
    assert Counter(s.label for s in read_datasets([root], per_video=0))["normal"] == 40


def test_an_empty_cell_is_not_taken_for_no_lesion(labels):
    table = labels / "5.csv"
    table.write_text(table.read_text("utf-8").replace(",0,110,", ",,110,"), "utf-8")
    with pytest.raises(InputError, match="row 4: `lymphangioectasis` must be 0 or 1"):
        read_datasets([table], need_frames=False)
