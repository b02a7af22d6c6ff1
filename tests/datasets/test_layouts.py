from collections import Counter

import openpyxl
import pytest

from capsight.datasets.masks import read_mask
from capsight.datasets.reading import read_datasets
from capsight.errors import InputError
from capsight.labels import CAPSULE_VISION_CLASSES

VIDEO = "0123456789abcdef"


def test_a_folder_per_class_with_patients_masks_and_stray_files(put):
    folder = put(
        *("Ulcer/images/p1/10.png", "Ulcer/images/p1/2.PNG", "Ulcer/masks/p1/2_mask.png"),
        *("Normal/1.jpg", "Normal/._1.jpg", "__MACOSX/Normal/1.jpg"),
    )
    (folder / "Normal" / "Thumbs.db").touch()
    found = [(s.name, s.label, s.group, s.mask and s.mask.name) for s in read_datasets([folder])]
    assert found == [
        ("Normal/1.jpg", "normal", None, None),
        ("Ulcer/images/p1/2.PNG", "ulcer", "p1", "2_mask.png"),
        ("Ulcer/images/p1/10.png", "ulcer", "p1", None),
    ]


def test_split_folders_are_not_taken_for_classes(put):
    with pytest.raises(InputError, match="not all classes"):
        read_datasets([put("train/ulcer/1.png", "test/ulcer/2.png")])


def test_a_folder_of_unlabelled_frames_is_refused(put):
    with pytest.raises(InputError, match="no labelled frames"):
        read_datasets([put("1.png")])


def test_capsule_vision_folders_and_table_agree(put):
    frames = {
        "validation/Angioectasia/KID/a.jpg": "Angioectasia",
        f"validation/Polyp/KVASIR/{VIDEO}_12.jpg": "Polyp",
    }
    folder = put(*frames, "training/Angioectasia/SEE-AI/b.jpg")
    book = openpyxl.Workbook()
    book.active.append(["image_path", "Dataset", *CAPSULE_VISION_CLASSES])
    for name, label in frames.items():
        marks = [int(label == other) for other in CAPSULE_VISION_CLASSES]
        book.active.append([name.replace("/", "\\"), name.split("/")[2], *marks])
    book.save(table := folder / "validation" / "validation_data.xlsx")

    trained_on, *held_out = read_datasets([folder])
    assert (trained_on.fold, held_out[0].fold) == (None, "validation")
    for samples in (held_out, read_datasets([table])):
        assert [(s.path, s.label, s.source, s.group) for s in samples] == [
            (folder / name, *facts)
            for name, facts in zip(
                frames, [("angiectasia", "KID", None), ("tumor", "KVASIR", VIDEO)], strict=True
            )
        ]


def test_kvasir_capsule_joins_a_frames_rows_and_fills_its_corners(put):
    folder = put(f"labelled_images/Ulcer/{VIDEO}_7.jpg")
    start = f"{VIDEO}_7.jpg;{VIDEO};7"
    lines = [
        "filename;video_id;frame_number;finding_category;finding_class;x1;y1;x2;y2;x3;y3;x4;y4",
        f"{start};Anatomy;Pylorus;;;;;;;;",
        f"{start};Luminal;Ulcer;0;0;3;0;3;1;0;1",
        f"{start};Luminal;Ulcer;10;10;11;10;11;12;10;12",
    ]
    (folder / "metadata.csv").write_text("\n".join(lines), encoding="utf-8")
    (sample,) = read_datasets([folder])
    assert (sample.label, sample.group) == ("ulcer", VIDEO)
    assert read_mask(sample, (16, 20)).sum() == 4 * 2 + 2 * 3


def test_wcebleedgen_pairs_each_frame_with_its_mask(data):
    samples = read_datasets([data / "wcebleedgen"])
    for label, folder in (("bleeding", "bleeding/Images"), ("normal", "non-bleeding/images")):
        files = set((data / "wcebleedgen" / folder).iterdir())
        assert {s.path for s in samples if s.label == label} == files
    bleeding = [sample for sample in samples if sample.label == "bleeding"]
    assert all(s.mask.stem == s.path.stem.replace("img", "ann") for s in bleeding)


def test_crohnipi_gives_the_labels_of_its_table(data):
    published, ours = (read_datasets([data / name]) for name in ("crohnipi", "crohn.csv"))
    assert {s.path: s.label for s in published} == {s.path: s.label for s in ours}


def test_kvasir_capsule_seg_is_one_polyp_with_masks(data):
    samples = read_datasets([data / "kvasir-capsule-seg"])
    assert Counter((s.label, bool(s.mask)) for s in samples) == {("tumor", True): 55}
    assert len({s.group for s in samples} - {None}) == 1


def test_kvasir_capsule_has_its_43_videos(data):
    samples = read_datasets([data / "kvasir-capsule"], need_frames=False)
    assert len({sample.group for sample in samples}) == 43
    assert sum(sample.label == "tumor" for sample in samples) == 55


@pytest.mark.parametrize(
    "folders",
    [
        ["001", "002"],
        ["P01 left", "P02"],
        ["normal", "Patient_7"],
        ["2024-03-01 Smith", "2024-03-09 Jones"],
        ["Smith/normal", "Jones/ulcer"],
    ],
)
def test_patients_are_not_taken_for_diseases(put, folders):
    with pytest.raises(InputError, match="look like patients"):
        read_datasets([put(*(f"{folder}/1.png" for folder in folders))])


def test_grades_beside_normal_are_classes(put):
    samples = read_datasets([put("normal/1.png", "P1/1.png", "P2/1.png")])
    assert {sample.label for sample in samples} == {"normal", "p1", "p2"}


def test_the_challenges_validation_table_agrees_with_its_own_totals(data):
    table = data / "capsule-vision-2024" / "validation_data.xlsx"
    counts = Counter(sample.label for sample in read_datasets([table], need_frames=False))
    assert (counts.total(), counts["normal"], counts["tumor"]) == (16132, 12287, 500)


def test_a_published_table_is_known_however_its_header_is_spaced(tmp_path):
    text = f"Filename;Finding Category;Finding Class\n{VIDEO}_1.jpg;Anatomy;Pylorus"
    (table := tmp_path / "metadata.csv").write_text(text, encoding="utf-8")
    assert read_datasets([table], need_frames=False)[0].label == "normal"


def test_kvasir_capsule_gives_each_frames_place_its_official_fold_and_its_own_classes(data):
    samples = read_datasets([data / "kvasir-capsule"], need_frames=False, own_classes=True)
    assert (samples[0].video, samples[0].frame) == ("0728084c8da942d9", 22803)
    counts = Counter(label for sample in samples for label in sample.labels)
    assert (len(counts), counts.total()) == (14, 47238)  # as its paper counts them
    assert Counter(s.labels for s in samples)["erosion", "pylorus"] == 8
    splits = sorted((data / "kvasir-capsule" / "official_splits").iterdir())
    official = read_datasets(splits, need_frames=False, own_classes=True)
    assert {s.name: s.fold for s in official} == {s.name: s.fold for s in samples if s.fold}
    assert len({s.label for s in official} & set(counts)) == 11
