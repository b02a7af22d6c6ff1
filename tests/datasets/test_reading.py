import re
import unicodedata
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from capsight.datasets.reading import read_datasets
from capsight.datasets.sample import findings_of
from capsight.errors import InputError


def table(folder, *lines, name="labels.csv"):
    (folder / name).write_text("\n".join(lines), encoding="utf-8")
    return folder / name


def test_spellings_of_one_class_or_patient_are_one(put):
    folder = put("1.png", "2.png", "3.png", "4.png", "5.png")
    rows = "1.png,Bleeding ,P01,1", "2.png,bleeding,p01,1.0", "3.png,NORMAL,007,2"
    path = table(folder, "path,label,group,fold", *rows, "4.png,normal,7.0,2", "5.png,normal,NA,")
    assert [(s.label, s.group, s.fold) for s in read_datasets([path])] == [
        *[("bleeding", "P01", "1")] * 2,
        *[("normal", "007", "2")] * 2,
        ("normal", None, None),
    ]


def test_paths_from_windows_and_macos_find_their_frames(put):
    folder = put("Frames/a.png", "Frames/b.png", "Frames/é.png", "Frames/d.png")
    written = [
        r"frames\A.PNG",
        r"C:\Users\lab\study\Frames\b.png",
        unicodedata.normalize("NFD", "./Frames/é.png"),
        str(folder / "Frames" / "d.png"),
    ]
    samples = read_datasets([table(folder, "path,label", *(f"{w},normal" for w in written))])
    for sample, name in zip(samples, "abéd", strict=True):
        assert sample.path.samefile(folder / "Frames" / f"{name}.png")


def test_all_faults_are_listed_at_once_by_row(put):
    folder = put(*(f"{i}.png" for i in range(8)))
    put("small.png", size=(10, 8))
    (folder / "broken.png").write_bytes(b"not a picture")
    faults = {
        "gone.png,normal,": "is not there",
        "1.png,,": "label is missing",
        "2.png,ulcer,small.png": "10 x 8 but its frame is 20 x 16",
        "3.png,unreadable,": "reserved",
        "0.png,ulcer,": "but `normal` in row 3",
        "broken.png,normal,": "not a readable image",
        "4.png,ulcer,gone.png": "the mask .* is not there",
        "5.png,ulcer.,": "looks like `ulcer`",
        "6.png,#REF!,": "spreadsheet error",
        "7.png,ulcer,,extra": "more cells",
        ",normal,": "path is empty",
    }
    path = table(folder, "My frames", "path,label,mask", "0.png,normal,", *faults)
    with pytest.raises(InputError) as error:
        read_datasets([path])
    heading, *lines = str(error.value).splitlines()
    assert "11 faults" in heading
    for row, (line, cause) in enumerate(zip(lines, faults.values(), strict=True), 4):
        assert re.search(f"row {row}: .*{cause}", line)


def test_classes_and_sources_can_be_chosen(put):
    folder = put("1.png", "2.png", "3.png", "4.png")
    one = table(folder, "path,label", "1.png,normal", "2.png,tumor", "3.png,ulcer", name="a.csv")
    other = table(folder, "path,label", "4.png,tumor", "1.png,normal", name="b.csv")

    def names(**options):
        return [sample.name for sample in read_datasets([one, other], **options)]

    assert names() == ["1.png", "2.png", "3.png", "4.png"]
    assert names(classes="Polyp") == ["1.png", "2.png", "4.png"]
    assert names(leave_out=["a"]) == ["4.png", "1.png"]
    with pytest.raises(InputError, match=r"no class `worms`\. It has: normal, tumor, ulcer"):
        names(classes="worms")


def test_tables_of_one_name_are_different_sources_but_share_their_patients(put):
    folder = put("a/1.png", "b/1.png")
    tables = [
        table(folder / place, "path,label,group", f"1.png,normal,{group}")
        for place, group in (("a", "P1"), ("b", "p1"))
    ]
    assert [(s.source, s.group) for s in read_datasets(tables)] == [
        ("a/labels", "P1"),
        ("b/labels", "P1"),
    ]


def test_a_models_labels_never_pass_for_the_truth(tmp_path):
    path = table(tmp_path, "path,truth,label,abnormality", "1.png,ulcer,normal,0.1")
    assert read_datasets([path], need_frames=False)[0].label == "ulcer"


@pytest.mark.parametrize(
    ("name", "labels", "groups"),
    [
        ("four-class.csv", {"bleeding": 1250, "ulcer": 739, "tumor": 55, "normal": 2764}, 28),
        ("bleeding.csv", {"bleeding": 1250, "normal": 1087}, 17),
        ("colonoscopy-polyps.csv", {"tumor": 1000}, 1),
    ],
)
def test_real_tables_hold_what_their_makers_counted(data, name, labels, groups):
    samples = read_datasets([data / name])
    assert Counter(sample.label for sample in samples) == labels
    assert len({sample.group for sample in samples}) == groups


def test_each_of_a_frames_labels_has_its_own_mask(put):
    folder = put("1.png", "2.png", "u.png", "b.png")
    rows = "1.png,ulcer,u.png", "2.png,Ulcer; erosion,", "1.png,bleeding,b.png"
    one, two = read_datasets([table(folder, "path,label,mask", *rows)])
    masks = [(s.label, s.mask.name) for s in findings_of(one)]
    assert masks == [("bleeding", "b.png"), ("ulcer", "u.png")]
    assert two.labels == ("ulcer", "erosion")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["1.png,normal;ulcer,"], "`ulcer`, but `normal`"),
        (["1.png,ulcer,a", "1.png,tumor,b"], "Keep one"),
        (["1.png,ulcer,", "1.png,,"], "row 4: the label is missing"),
        (["1.png,ulcer|unreadable,"], "reserved"),
    ],
)
def test_several_labels_excuse_no_contradiction(put, rows, cause):
    path = table(put("0.png", "1.png"), "path,label,group", "0.png,tumor,", *rows)
    with pytest.raises(InputError, match=cause):
        read_datasets([path], classes="tumor")


DISEASES = st.sampled_from(["ulcer", "bleeding", "erosion"])


@settings(derandomize=True, max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from("123"), DISEASES), max_size=8), DISEASES)
def test_a_frame_has_the_chosen_labels_of_all_its_rows(put, rows, chosen):
    rows = [("0", "normal"), ("1", chosen), *rows]
    folder = put("0.png", "1.png", "2.png", "3.png")
    path = table(folder, "path,label", *(f"{frame}.png,{label}" for frame, label in rows))
    for classes, wanted in (
        (None, rows),
        (chosen, [r for r in rows if r[1] in ("normal", chosen)]),
    ):
        samples = read_datasets([path], classes=classes)
        found = [(s.path.stem, label) for s in samples for label in s.labels]
        assert sorted(found) == sorted(set(wanted))
