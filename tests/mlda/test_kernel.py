import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from capsight.frames.field_of_view import field_of_view
from capsight.frames.synthetic import synthetic_frame
from capsight.frames.view import View
from capsight.mlda.bank import Bank, fit_bank
from capsight.mlda.color_spaces import COLOR_SPACES
from capsight.mlda.kernel import Kernel
from capsight.mlda.pdfs import PDFS

LESIONS = ["bleeding", "ulcer", "tumor"] * 24  # more models than fit in one 64-bit word
EVERYTHING = Bank("rgb", np.zeros((1, 3)), np.ones(1), ("a",))


def bank_in(space):
    return fit_bank(lambda i: synthetic_frame(LESIONS[i], i, 40), LESIONS, color_space=space)


def whole(image):
    return View(np.tile(np.array([0, image.shape[1]], np.int32), (len(image), 1)), image.shape[1])


def plain_features(bank, image, view):
    values = COLOR_SPACES[bank.color_space].convert(image[view.mask()])
    features = np.zeros((*bank.coef.shape, 2))
    for model, (coef, intercept) in enumerate(zip(bank.coef, bank.intercept, strict=True)):
        if len(region := values[values @ coef + intercept > 0]):
            features[model] = np.column_stack([region.mean(axis=0), region.std(axis=0)])
    return features.ravel()


def fitted(pdf, values):
    image = np.repeat(np.asarray(values, np.uint8)[None, :, None], 3, axis=2)
    return Kernel(EVERYTHING, pdf).measure(image, whole(image))[1][0, 0]


@pytest.fixture(scope="module")
def kernel():
    return Kernel(bank_in("rgb"))


@pytest.mark.parametrize("space", COLOR_SPACES)
def test_kernel_matches_plain_numpy(space):
    kernel = Kernel(bank_in(space))
    noise = np.random.default_rng(0).integers(0, 256, (90, 70, 3), np.uint8)
    for image in [synthetic_frame(label, 99, 120)[0] for label in ("ulcer", "tumor")] + [noise]:
        view = field_of_view(image)
        expected = plain_features(kernel.bank, image, view)
        assert expected.any()
        np.testing.assert_allclose(kernel.features(image, view), expected, atol=1e-5)


@given(arrays(np.uint8, st.tuples(st.integers(1, 40), st.integers(1, 40), st.just(3))))
def test_kernel_matches_plain_numpy_on_any_frame(kernel, image):
    expected = plain_features(kernel.bank, image, whole(image))
    np.testing.assert_allclose(kernel.features(image, whole(image)), expected, atol=1e-5)


@pytest.mark.parametrize("pixels", [255, 256, 257, 512, 70_000])
def test_one_color_is_counted_exactly(pixels):
    image = np.full((1, pixels, 3), 77, np.uint8)
    assert Kernel(EVERYTHING).measure(image, whole(image))[0] == [pixels]


@pytest.mark.parametrize("pdf", PDFS)
def test_features_are_finite_and_the_same_whatever_came_before(kernel, pdf):
    fresh, used = Kernel(kernel.bank, pdf), Kernel(kernel.bank, pdf)
    images = [synthetic_frame("bleeding", seed, 64)[0] for seed in range(3)]
    for image in [np.zeros((9, 9, 3), np.uint8), *images]:
        last = used.features(image, whole(image))
        assert np.isfinite(last).all()
    assert np.array_equal(last, fresh.features(images[-1], whole(images[-1])))


def sample(center, spread):
    random = np.random.default_rng(center)
    return np.hypot(*random.normal([[center], [0]], spread, (2, 3000))).round().clip(1, 255)


SAMPLES = [sample(150, 20), sample(40, 18), sample(200, 5), sample(6, 3)]
SCIPY_FITS = {
    "exponential": lambda x: [stats.expon.fit(x, floc=0)[1]],
    "lognormal": lambda x: [np.log((fit := stats.lognorm.fit(x, floc=0))[2]), fit[0]],
    "nakagami": lambda x: [(fit := stats.nakagami.fit(x, floc=0))[0], fit[2] ** 2],
    "normal": stats.norm.fit,
    "poisson": lambda x: [stats.fit(stats.poisson, x, {"mu": (1, 255)}).params.mu],
    "rayleigh": lambda x: [stats.rayleigh.fit(x, floc=0)[1]],
    "rician": lambda x: [
        (fit := stats.rice.fit(x, x.mean() / x.std(), floc=0, scale=x.std()))[0] * fit[2],
        fit[2],
    ],
}


@pytest.mark.parametrize("pdf", PDFS)
def test_each_pdf_fit_agrees_with_scipy(pdf):
    for values in SAMPLES:
        np.testing.assert_allclose(fitted(pdf, values), SCIPY_FITS[pdf](values), rtol=2e-3)


def test_rician_fit_of_a_long_tail_is_the_rayleigh_fit():
    values = np.random.default_rng(0).exponential(30, 3000).round().clip(1, 255)
    np.testing.assert_allclose(fitted("rician", values), [0, stats.rayleigh.fit(values, floc=0)[1]])


def test_votes_are_the_share_of_the_diseases_regions(kernel):
    image = synthetic_frame("ulcer", 7, 64)[0]
    view, bank = field_of_view(image), kernel.bank
    regions = [bank.region(image, m) for m in range(len(bank)) if bank.diseases[m] == "ulcer"]
    expected = np.mean(regions, axis=0) * view.mask()
    np.testing.assert_allclose(kernel.votes(image, view, "ulcer"), expected, atol=1e-6)
