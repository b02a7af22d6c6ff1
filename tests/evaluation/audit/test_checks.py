import csv
import json
from collections import Counter

import numpy as np
import PIL.Image
import pytest

from capsight.datasets.reading import read_datasets
from capsight.errors import InputError
from capsight.evaluation.audit.checks import audit
from capsight.evaluation.audit.text import as_text
from capsight.evaluation.splits import split_samples
from capsight.files import write_csv
from capsight.frames.synthetic import synthetic_frame


def paths(sets):
    return [[member["path"] for member in members] for members in sets]


def test_kvasir_capsules_official_splits_share_seven_videos(data, command):
    splits = sorted((data / "kvasir-capsule" / "official_splits").iterdir())
    found = json.loads(command("audit", *splits, "--json").stdout)
    one, other = (
        {line.split("_")[0] for line in split.read_text(encoding="utf-8").splitlines()[1:]}
        for split in splits
    )
    assert len(found["shared_groups"]) == 7
    assert set(found["shared_groups"]) == one & other


def test_wcebleedgen_has_duplicates_and_a_telltale_border(data, tmp_path):
    found = audit([data / "wcebleedgen"], out=tmp_path / "groups.csv")
    # Its table was made apart from capsight, by leaving out the exact duplicates.
    with (data / "bleeding.csv").open(encoding="utf-8") as file:
        distinct = len(list(csv.DictReader(file)))
    assert sum(len(each) - 1 for each in found["exact_duplicates"]) == found["frames"] - distinct
    assert found["near_duplicates"]
    assert found["border"]["bleeding"]["telltale"]
    assert "border alone gives away: bleeding" in as_text(found)

    again = read_datasets([tmp_path / "groups.csv"])
    group = {s.path.relative_to(data.resolve() / "wcebleedgen").as_posix(): s.group for s in again}
    for names in paths(found["exact_duplicates"] + found["near_duplicates"]):
        assert len({group[name] for name in names}) == 1
    assert split_samples(again, "group", None, 0).unseen_groups


def test_crohnipis_one_camera_gives_no_class_away_but_its_folds_split_neighbors(data):
    found = audit([data / "crohnipi"])
    assert not any(each["telltale"] for each in found["border"].values())
    assert found["shared_neighbors"]["frames"] > 0.9 * found["frames"]


def test_copies_conflicts_and_damage_are_found_across_two_datasets(tmp_path, command):
    def save(name, seed, **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        PIL.Image.fromarray(synthetic_frame("normal", seed, 96)[0]).save(tmp_path / name, **options)

    for seed in range(4):
        save(f"one/normal/{seed}.png", seed)
    save("other/ulcer/same.bmp", 0)
    save("other/normal/near.jpg", 1, quality=80)
    save("other/normal/new.png", 9)
    (tmp_path / "other/normal/broken.png").touch()
    result = command("audit", tmp_path / "one", tmp_path / "other", "--json", status=3)
    found = json.loads(result.stdout)
    exact, near = ["normal/0.png", "ulcer/same.bmp"], ["normal/1.png", "normal/near.jpg"]
    assert paths(found["exact_duplicates"]) == paths(found["conflicting_labels"]) == [exact]
    assert paths(found["near_duplicates"]) == [near]
    assert paths(found["shared_duplicates"]) == [exact, near]
    assert found["damaged"] == [str(tmp_path / "other/normal/broken.png")]


def test_tables_alone_show_shared_groups_neighbors_conflicts_and_sources(tmp_path):
    header = ["path", "label", "group", "source"]
    one = [[f"a_{i}.png", "normal", f"P{i // 5}", "east"] for i in range(30)]
    other = [[f"b_{i}.png", "ulcer", "Q", "west"] for i in range(30)]
    other += [["a_0.png", "ulcer", "p0", "east"], ["a_33.png", "normal", "P5", "east"]]
    write_csv(tmp_path / "one.csv", header, one)
    write_csv(tmp_path / "other.csv", header, other)
    found = audit([tmp_path / "one.csv", tmp_path / "other.csv"])
    assert found["shared_groups"] == ["P0", "P5"]
    assert ["a_28.png", "a_33.png"] in paths(found["shared_neighbors"]["examples"])
    assert paths(found["conflicting_labels"]) == [["a_0.png", "a_0.png"]]
    assert found["too_few_groups"] == ["ulcer"]
    assert found["source"]["ulcer"]["telltale"] and found["border"] is None
    assert "62 of the 62 frames are not there" in as_text(found)
    with pytest.raises(InputError, match="no frame could be read"):
        audit([tmp_path / "one.csv"], out=tmp_path / "groups.csv")


@pytest.mark.parametrize(("shuffled", "basis"), [(0, "file order and likeness"), (1, "likeness")])
def test_proposed_groups_are_the_patients(tmp_path, shuffled, basis):
    walls = (205, 135, 85), (220, 110, 110), (150, 140, 60), (120, 70, 50), (230, 190, 160)
    numbers = np.random.default_rng(0).permutation(60) if shuffled else range(60)
    patient = {}
    for i, number in enumerate(numbers):
        path = tmp_path / "frames" / ("normal", "ulcer")[i % 2] / f"{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        PIL.Image.fromarray(synthetic_frame("normal", i, 64, walls[i // 12])[0]).save(path)
        patient[path.name] = i // 12
    found = audit([tmp_path / "frames"], out=tmp_path / "groups.csv")
    assert found["proposed_groups"]["basis"] == basis
    samples = read_datasets([tmp_path / "groups.csv"])
    assert list(Counter((s.group, patient[s.path.name]) for s in samples).values()) == [12] * 5
    assert len({sample.group for sample in samples}) == 5
