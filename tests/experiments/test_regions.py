from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from capsight.experiments.regions import BIN, BLOCK, SAME_FIT, Regions, WholeFrame, block_means
from capsight.frames.field_of_view import field_of_view
from capsight.frames.images import read_image
from capsight.frames.view import View
from capsight.mlda.kernel import Kernel
from capsight.mlda.pdfs import PDFS
from capsight.mlda.training import bank_from_samples, measure_samples


def own_banks(bench, training, color_space="rgb"):
    """The fold's models, each fitted again as `capsight train` fits it."""
    samples = (bench.samples[model] for model in bench.banks.drawn(training))
    return [bank_from_samples([sample], color_space=color_space) for sample in samples]


def test_no_bank_holds_a_model_of_a_test_frame(bench):
    for split in (bench.random, bench.unseen):
        for training in split.training_parts():
            models = bench.banks.drawn(training)
            assert len(set(models)) == 12
            assert training[models].all()
            assert 0 not in models  # its mask is empty


def test_smaller_banks_are_shared_evenly_or_keep_the_diseases_named(bench):
    training = bench.unseen.training_parts()[0]

    def diseases(**options):
        return Counter(bench.labels[Regions(**options).kept(bench, training)].tolist())

    assert diseases(per_disease=3) == {"bleeding": 3, "ulcer": 3, "tumor": 3}
    assert diseases(models=6) == {"bleeding": 2, "ulcer": 2, "tumor": 2}
    assert diseases(diseases=("ulcer",)) == {"ulcer": 4}


@pytest.mark.parametrize("pdf", PDFS)
def test_the_shared_pass_equals_measuring_each_pdf_and_model_alone(bench, pdf):
    training = bench.unseen.training_parts()[1]
    shared = Regions("hsv", SAME_FIT.get(pdf, pdf)).prepare(bench)(training)
    kernels = (Kernel(bank, pdf) for bank in own_banks(bench, training, "hsv")[:2])
    alone = np.hstack([measure_samples(bench.samples[::15], kernel) for kernel in kernels])
    assert alone.any()
    np.testing.assert_allclose(shared[::15, : alone.shape[1]], alone, rtol=1e-4, atol=1e-3)


def test_variants_match_numpy_on_the_regions_pixels(bench):
    training, index = bench.random.training_parts()[0], 3
    image = read_image(bench.samples[index].path)
    inside = field_of_view(image).mask()
    counts = Regions(fit="counts").prepare(bench)(training)[index]
    statistics = Regions(fit="statistics").prepare(bench)(training)[index].reshape(-1, 3, 3)
    regions = [image[bank.region(image, 0) & inside] for bank in own_banks(bench, training)]
    np.testing.assert_allclose(counts, [len(each) / inside.sum() for each in regions], rtol=1e-6)
    largest = int(np.argmax(counts))
    for channel, (mean, median, mode) in zip(regions[largest].T, statistics[largest], strict=True):
        assert mean == pytest.approx(channel.mean())
        assert abs(median - np.median(channel)) <= BIN
        assert mode // BIN == np.bincount(channel // BIN).argmax()
    whole = WholeFrame().prepare(bench)(training)[index].reshape(3, 2)
    np.testing.assert_allclose(whole.T, [image[inside].mean(0), image[inside].std(0)], rtol=1e-5)


@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 5))
def test_only_blocks_wholly_in_the_view_count(seed, rows, columns):
    rng, width = np.random.default_rng(seed), columns * BLOCK
    image = rng.integers(256, size=(rows * BLOCK, width, 3), dtype=np.uint8)
    margins = rng.integers(width // 2, size=(rows, 2)).repeat(BLOCK, axis=0) * (rng.random() < 0.8)
    view = View(np.column_stack([margins[:, 0], width - margins[:, 1]]).astype(np.int32), width)
    means, blocks = block_means(image, view)
    shape = rows, BLOCK, columns, BLOCK
    assert np.array_equal(blocks.mask(), view.mask().reshape(shape).all(axis=(1, 3)))
    np.testing.assert_allclose(means, image.reshape(*shape, 3).mean(axis=(1, 3)), atol=0.51)
