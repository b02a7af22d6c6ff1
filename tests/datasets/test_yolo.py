import pytest

from capsight.datasets.masks import read_mask
from capsight.datasets.reading import read_datasets
from capsight.datasets.sample import findings_of
from capsight.errors import InputError

NAMES = "names: [Ulcer, blood, angiodysplasia, Pylorus]"
TWO = "0 0.25 0.25 0.5 0.5\n1 0.75 0.75 0.1 0.25\n1 0.5 0.5 0.1 0.125"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def areas(sample):
    return {s.label: read_mask(s, (16, 20)).sum() for s in findings_of(sample)}


TREES = "images/train", "images/val", "labels/train", "labels/val"
SPLITS = "train/images", "valid/images", "train/labels", "valid/labels"
LISTS = {"train.txt": "data/obj/a.png\ndata/obj/b.png\n", "valid.txt": r"C:\lab\obj\c.png"}
CLASSES = "Ulcer\nblood\nangiodysplasia\nPylorus\n"
FORMS = {
    "trees": (TREES, {"data.yaml": f"train: images/train\nval: [images/val]\ntest:\n{NAMES}"}),
    "moved": (
        TREES,
        {
            "capsule.yml": "path: /home/lab/sets/capsule\ntrain: images/train\nval: images/val\n"
            "names:\n  1: blood\n  0: Ulcer\n  2: angiodysplasia\n  3: Pylorus"
        },
    ),
    "roboflow": (
        SPLITS,
        {"data.yaml": f"train: ../train/images\nval: ../valid/images\ntest: ../test\n{NAMES}"},
    ),
    "names only": (SPLITS, {"data.yaml": NAMES}),
    "classes.txt": (TREES, {"labels/classes.txt": CLASSES}),
    "darknet": (("obj",) * 4, {"obj.names": CLASSES, **LISTS}),
    "lists": (("obj",) * 4, {"data.yaml": f"train: train.txt\nval: valid.txt\n{NAMES}", **LISTS}),
}


@pytest.mark.parametrize(("folders", "files"), FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_labels_folds_and_masks(put, folders, files):
    train, valid, train_labels, valid_labels = folders
    root = put(f"{train}/a.png", f"{train}/b.png", f"{valid}/c.png")
    polygon = "2 0.1 0.125 0.3 0.125 0.3 0.25 0.1 0.25\n3 0.5 0.5 1 1"
    write(root, {f"{train_labels}/a.txt": TWO, f"{valid_labels}/c.txt": polygon, **files})
    a, b, c = read_datasets([root])
    assert [(s.labels, s.fold) for s in (a, b, c)] == [
        (("bleeding", "ulcer"), None),
        (("normal",), None),
        (("angiectasia",), "validation"),
    ]
    assert areas(a) == {"bleeding": 2 * 4 + 2 * 2, "ulcer": 10 * 8}
    assert areas(c) == {"angiectasia": 5 * 3}
    assert read_datasets([root], own_classes=True)[2].labels == ("angiodysplasia", "pylorus")


def test_choosing_a_class_keeps_its_boxes_and_makes_no_lesion_normal(put):
    root = put("a.png", "b.png", "c.png")
    write(root, {"data.yaml": NAMES, "a.txt": TWO, "b.txt": "1 0.5 0.5 1 1", "c.txt": ""})
    a, c = read_datasets([root / "data.yaml"], classes="ulcer")
    assert (areas(a), c.name, c.label) == ({"ulcer": 80}, "c.png", "normal")


def test_roboflows_copies_of_a_frame_are_one_group(put):
    stems = ["1_jpg.rf.aa", "1_jpg.rf.bb", "2_jpg.rf.cc", "0123456789abcdef_7_jpg.rf.dd"]
    root = put(*(f"train/images/{stem}.jpg" for stem in stems))
    write(root, {"data.yaml": NAMES} | {f"train/labels/{stem}.txt": "" for stem in stems})
    assert [s.group for s in read_datasets([root])] == ["1", "1", None, "0123456789abcdef"]


def test_frames_whose_labels_may_be_lost_are_not_called_normal(put):
    root = put("images/train/a.png", "images/train/b.png", "images/test/c.png")
    write(root, {"data.yaml": NAMES, "labels/train/a.txt": TWO})
    assert [s.path.name for s in read_datasets([root])] == ["a.png", "b.png"]
    with pytest.raises(InputError, match=r"b\.png has no label file, and .*b\.png\.txt has no"):
        read_datasets([write(root, {"labels/train/b.png.txt": TWO})])


def test_nothing_in_a_yaml_file_is_run(put):
    root = put("a.png")
    made = (root / "made").as_posix()
    text = f"{NAMES}\ndownload: mkdir {made}\nx: !!python/object/apply:os.mkdir ['{made}']"
    assert read_datasets([write(root, {"data.yaml": text, "a.txt": TWO})])[0].label == "bleeding"
    assert not (root / "made").exists()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"labels/a.txt": TWO}, "does not name its classes"),
        ({"data.yaml": "names: [ulcer"}, "not valid YAML"),
        ({"data.yaml": "names: ulcer"}, "must list the classes"),
        ({"data.yaml": NAMES, "labels/a.txt": "4 0.5 0.5 1 1"}, r"a\.txt: the class 4 has no name"),
        ({"data.yaml": NAMES, "labels/a.txt": "0 5 5 10 10"}, r"a\.txt does not hold YOLO boxes"),
        ({"data.yaml": NAMES, "labels/a.txt": "0 .5 .5 1 1 .9"}, "does not hold YOLO boxes"),
    ],
)
def test_a_faulty_folder_is_refused_with_its_cause(put, files, cause):
    with pytest.raises(InputError, match=cause):
        read_datasets([write(put("images/a.png"), files)])


def test_see_ai_as_downloaded(put):
    images, texts = (f"SEE_AI_project_all_{part}/" * 2 for part in ("images", "txt"))
    root = put(*(f"{images}image0000{i}.jpg" for i in range(1, 5)))
    boxes = ["", "5 0.25 0.25 0.5 0.5\n6 0.75 0.75 0.5 0.5\n7 0.5 0.5 0.1 0.125", "11 .5 .5 1 1"]
    write(root, {f"{texts}image0000{i}.txt": text for i, text in enumerate(boxes, 1)})
    write(root, {"all_annotation.csv": "image_number,angiodysplasia\n,0\n1,0"})
    samples = read_datasets([root])
    assert [s.labels for s in samples] == [("normal",), ("bleeding", "tumor"), ("vein",)]
    assert areas(samples[1]) == {"bleeding": 4, "tumor": 160}
    own = read_datasets([root / "all_annotation.csv"], own_classes=True)
    assert own[1].labels == ("bleeding", "smt", "polyp-like")
