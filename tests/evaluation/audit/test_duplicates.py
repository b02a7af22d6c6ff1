import io

import numpy as np
import PIL.Image
import pytest

from capsight.evaluation.audit.appearance import appearance
from capsight.evaluation.audit.duplicates import NEAR, joined, near_pairs, sets_of
from capsight.frames.images import read_image


def saved_again(picture):
    picture.save(buffer := io.BytesIO(), "JPEG", quality=60)
    return PIL.Image.open(buffer)


CHANGES = {
    "saved again": saved_again,
    "resized": lambda picture: picture.resize((224, 224)),
    "brightened": lambda picture: picture.point(lambda level: 255 * (level / 255) ** 0.8),
    "mirrored": lambda p: saved_again(p.transpose(PIL.Image.Transpose.FLIP_LEFT_RIGHT)),
    "turned": lambda picture: saved_again(picture.rotate(90)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_changed_copies_of_real_frames_are_found_and_nothing_else(data, change):
    frames = [read_image(path) for path in sorted((data / "crohnipi" / "imgs").iterdir())[::28]]
    copies = [np.array(CHANGES[change](PIL.Image.fromarray(frame))) for frame in frames]
    spectra = np.array([appearance(image).spectrum for image in (*frames, *copies)])
    found = {tuple(members) for members in sets_of(joined(200, near_pairs(spectra)))}
    assert found <= {(i, i + 100) for i in range(100)}
    assert len(found) >= 95


def test_the_search_finds_what_comparing_every_pair_does():
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((4000, 144), dtype=np.float32)
    vectors[3000:] = vectors[:1000] + 0.3 * vectors[3000:]  # about as unlike as a copy may be
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    a, b = np.nonzero(np.triu(vectors @ vectors.T >= NEAR, 1))
    codes = joined(4000, near_pairs(vectors.reshape(-1, 12, 12)))
    assert len(a) > 800
    assert np.mean(codes[a] == codes[b]) > 0.99
    assert len(sets_of(codes)) <= len(a)


def test_a_still_scene_gives_one_set_from_a_linear_number_of_pairs():
    rng = np.random.default_rng(0)
    spectra = (1 + 0.05 * rng.standard_normal((3000, 12, 12), dtype=np.float32)) / 12
    pairs = near_pairs(spectra)
    assert len(sets_of(joined(3000, pairs))[0]) == 3000
    assert pairs.shape[1] < 200 * 3000
