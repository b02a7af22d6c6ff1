import tempfile
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from capsight.datasets.sample import Sample, joined
from capsight.network.training.augmentation.fluid_overlay import add_fluid
from capsight.network.training.frame_set import read_frame_set
from capsight.network.training.sampler import Sampler
from capsight.progress import silent


@pytest.fixture(scope="module")
def frames(samples):
    with tempfile.TemporaryFile() as scratch:
        yield read_frame_set(samples, scratch, silent)


def draws(frames, emphasis, recipe, count=200):
    sampler, random = Sampler(frames, emphasis, recipe), np.random.default_rng(0)
    chosen = sampler.choose(count, np.zeros(len(emphasis)), random)
    return [sampler.draw(index, 96, random) for index in chosen]


def test_held_out_frames_reach_no_sample_even_by_copy_paste(frames, tiny):
    held = frames.groups == 1
    spoiled = np.array([frames.pixels[row] for row in range(len(held))])
    spoiled[held] = 255 - spoiled[held]
    recipe = replace(tiny, copy_paste=0.9)
    one, other = (draws(f, 1.0 * ~held, recipe) for f in (frames, replace(frames, pixels=spoiled)))
    assert all(np.array_equal(a.picture, b.picture) for a, b in zip(one, other, strict=True))


def test_a_bleeding_map_lies_on_the_reddest_part_of_its_picture(frames, tiny):
    agreed = []
    for sample in draws(frames, np.ones(len(frames.labels)), tiny):
        red, green, _ = sample.picture[4::8, 4::8].transpose(2, 0, 1).astype(float)
        inside, outside = sample.maps[0] > 0.8, (sample.maps[0] == 0) & (red > 30)
        if inside.any() and outside.any():
            ratios = [green[part].sum() / red[part].sum() for part in (inside, outside)]
            agreed.append(ratios[0] < ratios[1])
    assert len(agreed) > 30
    assert np.mean(agreed) > 0.95


def test_a_lesion_with_no_outline_teaches_nothing_about_its_place(frames, tiny):
    drawn = draws(frames, np.ones(len(frames.labels)), tiny)
    ulcers = [sample for sample in drawn if sample.present[1]]
    assert ulcers
    assert all(sample.map_weights[1] == 0 and sample.weights[1] == 1 for sample in ulcers)


@pytest.mark.parametrize("blood", [True, False])
def test_only_blood_overlays_turn_the_wall_red(blood):
    for seed in range(40):
        planes = np.float32([150, 95, 50])[:, None, None] * np.ones((64, 64), np.float32)
        shown = add_fluid(planes, blood, np.random.default_rng(seed))
        reddened = planes[1] / planes[0] < 0.75 * 95 / 150
        assert reddened[shown == 1].all()
        assert not reddened[shown == 0].any()


def test_a_frame_that_was_wrong_is_drawn_more_often(frames, tiny):
    sampler, losses = Sampler(frames, np.ones(36), tiny), np.zeros(36)
    before = sampler.choose(20_000, losses, np.random.default_rng(0)).count(0)
    losses[0] = 1
    after = sampler.choose(20_000, losses, np.random.default_rng(0)).count(0)
    assert after / before == pytest.approx(1 + tiny.mining, rel=0.2)


@pytest.mark.parametrize(
    ("diseases", "simulated"),
    [
        (("blood", "ulcer"), {"bleeding": 0, "angiectasia": 0}),
        (("angioectasia", "bleeding", "polyp"), {"angiectasia": 0, "bleeding": 1, "tumor": 2}),
        (("ulcer",), {}),
    ],
)
def test_a_simulated_lesion_teaches_its_own_class_where_there_is_one(frames, diseases, simulated):
    assert replace(frames, diseases=diseases).simulated == simulated


def test_a_frame_with_two_labels_teaches_both_and_each_in_its_own_place(samples, tiny, tmp_path):
    picture = np.full((96, 96, 3), (170, 110, 70), np.uint8)
    picture[28:68, 14:44], picture[28:68, 52:82] = (150, 20, 20), (230, 225, 200)
    PIL.Image.fromarray(picture).save(path := tmp_path / "both.png")
    findings = [
        Sample(path, "", label, mask=path, boxes=(((x, 28), (x + 29, 28), (x + 29, 67), (x, 67)),))
        for label, x in (("ulcer", 52), ("bleeding", 14))
    ]
    with tempfile.TemporaryFile() as scratch:
        frames = read_frame_set([samples[0], joined(findings)], scratch, silent)
        sampler = Sampler(frames, np.ones(3), replace(tiny, debris=0))
        for seed in range(20):
            sample = sampler.draw(1 + seed % 2, 96, np.random.default_rng(seed))
            assert sample.present.all() and (sample.weights == 1).all()
            blood, ulcer = (sample.picture[4::8, 4::8, 1][part > 0.9] for part in sample.maps)
            assert blood.max() < 70 < ulcer.min()
