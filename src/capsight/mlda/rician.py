"""The Rician PDF's maximum likelihood, from sums like those of the other PDFs.

With k = ν/σ², the likelihood peaks where ν = mean(x) - mean(G(kx)) / 2k and 2σ² = mean(x²) - ν².
G(z) = 2z (1 - I₁(z)/I₀(z)) is so smooth that, for every k, G(kx) is a weighted sum of the same few
functions of x. Their means stand in for the pixels, to about one part in 10,000.
"""

import math
from functools import cache

import numpy as np

from capsight.compiled import compiled
from capsight.mlda.color_spaces import LEVELS, Floats

RANK = 10
LOG_K = np.linspace(math.log(1e-3), math.log(1e3), 1024)  # G is 1 beyond the last
WEAKEST = 0.3  # k times the root mean square; below it the PDF is Rayleigh's in all but name


def _g(x: Floats) -> Floats:
    from scipy.special import i0e, i1e

    z = np.exp(LOG_K)[:, None] * x
    return 2 * z * (1 - i1e(z) / i0e(z))


@cache
def _weights() -> Floats:
    """(k, RANK): orthonormal columns that span G(kx) as a function of k, for any x."""
    vectors = np.linalg.svd(_g(np.geomspace(0.5, LEVELS[-1], 64)), full_matrices=False)[0]
    return np.ascontiguousarray(vectors[:, :RANK])


def terms(x: Floats) -> list[Floats]:
    return [x, x**2, *(_weights().T @ _g(x))]


def fit(mean: Floats, square: Floats, *rest: Floats) -> tuple[Floats, Floats]:
    others = np.stack(rest, axis=-1).reshape(-1, RANK)
    nu = _bisect(mean.flatten(), square.flatten(), others, _weights()).reshape(mean.shape)
    return nu, np.sqrt(np.maximum(square - nu**2, 0) / 2)


@compiled
def _bisect(mean: Floats, square: Floats, others: Floats, weights: Floats) -> Floats:
    """The likelihood has one peak (Carobbi and Cati, 2008), so its slope's sign leads there."""
    nu = np.empty(len(mean))
    per_step = (len(LOG_K) - 1) / (LOG_K[-1] - LOG_K[0])
    for i in range(len(mean)):
        weakest = math.log(WEAKEST / math.sqrt(square[i]))
        low, high = weakest, 20.0
        for _ in range(22):
            middle = (low + high) / 2
            place = min((middle - LOG_K[0]) * per_step, len(LOG_K) - 1.001)
            row, g, rise = int(place), 0.0, 0.0
            for term in range(RANK):
                g += weights[row, term] * others[i, term]
                rise += weights[row + 1, term] * others[i, term]
            g += (rise - g) * (place - row)
            inverse = math.exp(-middle)
            nu[i] = math.sqrt(inverse * inverse + square[i]) - inverse
            if mean[i] - g * inverse / 2 > nu[i]:
                low = middle
            else:
                high = middle
        if low == weakest:
            nu[i] = 0.0
    return nu
