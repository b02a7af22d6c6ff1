"""The seven PDFs, each fitted by maximum likelihood from the means of a few terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from capsight.errors import InputError
from capsight.mlda import rician
from capsight.mlda.color_spaces import LEVELS, Floats

# Three of the PDFs have no density at zero, so they see darker values as half a level.
POSITIVE = np.maximum(LEVELS, 0.5)
LARGEST_SHAPE = 1e4  # of the Nakagami PDF, which has no finite fit to a region of one color


@dataclass(frozen=True)
class Pdf:
    parameters: tuple[str, ...]
    terms: Callable[[], Sequence[Floats]]  # each term's value at each of the levels
    fit: Callable[..., Sequence[Floats]]  # the terms' means in some regions, to the parameters


def _mean_and_deviation(mean: Floats, square: Floats) -> tuple[Floats, Floats]:
    return mean, np.sqrt(np.maximum(square - mean**2, 0))


@cache
def _nakagami_curve() -> tuple[Floats, Floats]:
    """The likelihood peaks where log(m) - digamma(m) = log(mean(x²)) - mean(log(x²))."""
    from scipy.special import digamma

    shapes = np.geomspace(LARGEST_SHAPE, 0.01, 4000)
    return np.log(np.log(shapes) - digamma(shapes)), np.log(shapes)


def _nakagami(square: Floats, log_square: Floats) -> tuple[Floats, Floats]:
    gap = np.maximum(np.log(square) - log_square, 1e-12)
    return np.exp(np.interp(np.log(gap), *_nakagami_curve())), square


PDFS = {
    "exponential": Pdf(("mean",), lambda: [LEVELS], lambda mean: [mean]),
    "lognormal": Pdf(
        ("mu", "sigma"), lambda: [np.log(POSITIVE), np.log(POSITIVE) ** 2], _mean_and_deviation
    ),
    "nakagami": Pdf(("shape", "spread"), lambda: [POSITIVE**2, np.log(POSITIVE**2)], _nakagami),
    "normal": Pdf(("mean", "deviation"), lambda: [LEVELS, LEVELS**2], _mean_and_deviation),
    "poisson": Pdf(("rate",), lambda: [LEVELS], lambda mean: [mean]),
    "rayleigh": Pdf(("scale",), lambda: [LEVELS**2], lambda square: [np.sqrt(square / 2)]),
    "rician": Pdf(("nu", "sigma"), lambda: rician.terms(POSITIVE), rician.fit),
}


def pdf_named(name: str) -> Pdf:
    if name.lower() not in PDFS:
        raise InputError(f"{name!r} is not a PDF. Choose from {', '.join(PDFS)}.")
    return PDFS[name.lower()]
