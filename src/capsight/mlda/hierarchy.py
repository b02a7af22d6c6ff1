"""Fitting and tuning the hierarchy of SVMs."""

from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from capsight.datasets.folds import group_folds, in_turns, random_folds
from capsight.detector import NORMAL, Predictions
from capsight.distances import squared_distances
from capsight.mlda.color_spaces import Floats
from capsight.mlda.machines import Machines, problems
from capsight.parallel import in_order

C_GRID = (2.0, 8.0, 32.0)
WIDTH_GRID = (0.4, 0.6, 1.0, 2.0)  # σ, over the root of the number of features
INNER_FOLDS = 4
PLAIN_SLOPE = 2.0  # log-odds per unit of margin, where nothing is held out to measure it
MOST_FRAMES = 8000  # an SVM's time and memory grow with the square of this
BATCH = 1024


class Machine(NamedTuple):
    weights: Floats
    bias: float
    C: float
    sigma: float
    slope: float


class HierarchicalSVC(ClassifierMixin, BaseEstimator):
    """The paper's classifier: normal or diseased, then which disease, with pairs to break ties.

    Features are standardized, and the kernel is exp(-distance² / 2σ²). A `C` or `sigma` left as
    None is tuned for each machine inside the training data: across `groups`, where `fit` gets
    them. `normal` is the healthy class; by default "normal", or else the first class.
    """

    def __init__(
        self,
        C: float | None = None,
        sigma: float | None = None,
        normal: Any = None,
        random_state: int = 0,
    ) -> None:
        self.C = C
        self.sigma = sigma
        self.normal = normal
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        names = self.classes_.tolist()
        if len(names) < 2:
            raise ValueError(f"Expected normal and at least one disease, but got 1 class: {names}.")
        if self.normal is not None and self.normal not in names:
            raise ValueError(f"Expected the normal class {self.normal!r} among {names}.")
        normal = NORMAL if self.normal is None else self.normal
        self.normal_index_ = names.index(normal) if normal in names else 0
        codes = np.where(codes == self.normal_index_, -1, codes - (codes > self.normal_index_))

        used = _at_most(MOST_FRAMES, codes, self.random_state)
        self.n_samples_used_ = len(used)
        scaler = StandardScaler().fit(features[used])
        # Single precision halves the model's file, and rounding first keeps saving exact.
        points = scaler.transform(features[used]).astype(np.float32)
        distances = squared_distances(points, points)
        codes, groups = codes[used], None if groups is None else np.asarray(groups, object)[used]
        machines = [
            self._fit_machine(distances, np.isin(codes, yes), np.isin(codes, yes + no), groups)
            for yes, no in problems(len(names) - 1)
        ]
        weights, bias, self.C_, self.sigma_, slope = map(np.array, zip(*machines, strict=True))
        support = weights.any(axis=0)
        vectors = points[support].astype(np.float64)
        self.machines_ = Machines(
            *(scaler.mean_, scaler.scale_, vectors, weights[:, support].copy()),
            *(bias, self.sigma_, slope),
        )
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        codes = np.concatenate([predictions.labels for predictions in self._predict(X)])
        index = np.where(codes < 0, self.normal_index_, codes + (codes >= self.normal_index_))
        return self.classes_[index]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Calibrated. `predict` follows the hierarchy, and may not take the largest."""
        batches = self._predict(X)
        normal = 1 - np.concatenate([predictions.abnormality for predictions in batches])
        scores = np.vstack([predictions.scores for predictions in batches])
        return np.insert(scores, self.normal_index_, normal, axis=1)

    def _predict(self, X: ArrayLike) -> list[Predictions]:
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, reset=False)
        starts = range(0, len(features), BATCH)
        return [self.machines_.predict(features[start : start + BATCH]) for start in starts]

    def _fit_machine(
        self,
        distances: NDArray[np.float32],
        positive: NDArray[np.bool_],
        involved: NDArray[np.bool_],
        groups: NDArray[Any] | None,
    ) -> Machine:
        rows = np.flatnonzero(involved)
        root = np.sqrt(self.n_features_in_)
        costs = C_GRID if self.C is None else (self.C,)
        sigmas = [width * root for width in WIDTH_GRID] if self.sigma is None else [self.sigma]
        cost, sigma, slope = costs[len(costs) // 2], sigmas[len(sigmas) // 2], PLAIN_SLOPE
        groups, tuned = None if groups is None else groups[rows], len(costs) * len(sigmas) > 1
        if tuned and (folds := _inner_folds(positive[rows], groups, self)) is not None:

            def held_out(job: tuple[float, int]) -> Floats:
                width, fold = job
                train, test = rows[folds != fold], rows[folds == fold]
                kernel = _kernel(distances, train, train, width)
                across = _kernel(distances, test, train, width)
                fits = [_solve(kernel, positive[train], cost) for cost in costs]
                return np.array([across @ weights + bias for weights, bias in fits])

            margins = np.zeros((len(sigmas), len(costs), len(rows)))
            jobs = list(product(sigmas, range(folds.max() + 1)))
            # Each job holds a kernel matrix, so more threads would mean gigabytes.
            for (width, fold), found in zip(jobs, in_order(held_out, jobs, 2), strict=True):
                margins[sigmas.index(width)][:, folds == fold] = found
            signed = (margins * np.where(positive[rows], 1, -1))[..., folds >= 0]
            # A softened count of mistakes: it tells apart settings that make equally few.
            mistakes = (1 - np.tanh(4 * signed)).mean(axis=2)
            best = np.unravel_index(mistakes.argmin(), mistakes.shape)
            sigma, cost, slope = sigmas[best[0]], costs[best[1]], _calibrated_slope(signed[best])
        weights = np.zeros(len(involved))
        weights[rows], bias = _solve(_kernel(distances, rows, rows, sigma), positive[rows], cost)
        return Machine(weights, bias, cost, sigma, slope)


def _inner_folds(
    positive: NDArray[np.bool_], groups: NDArray[Any] | None, svc: HierarchicalSVC
) -> NDArray[np.intp] | None:
    """Across groups if both sides can be tested that way, or else at random, or else none."""
    choices = [random_folds(positive, INNER_FOLDS, svc.random_state)]
    if groups is not None:
        choices.insert(0, group_folds(positive, groups, INNER_FOLDS, svc.random_state))
    return next((folds for folds in choices if len(set(positive[folds >= 0])) == 2), None)


def _kernel(
    distances: NDArray[np.float32], rows: NDArray[np.intp], columns: NDArray[np.intp], sigma: float
) -> Floats:
    kernel = np.empty((len(rows), len(columns)))
    for start in range(0, len(rows), 32):  # a few rows at a time stay in the processor's cache
        block = distances[rows[start : start + 32]]
        if len(columns) < len(distances):
            block = block.take(columns, axis=1)
        block *= np.float32(-0.5 / sigma**2)
        kernel[start : start + 32] = np.exp(block, out=block)
    return kernel


def _solve(kernel: Floats, positive: NDArray[np.bool_], cost: float) -> tuple[Floats, float]:
    with config_context(assume_finite=True):
        svm = SVC(C=cost, kernel="precomputed").fit(kernel, positive)
    weights = np.zeros(len(kernel))
    weights[svm.support_] = svm.dual_coef_[0]
    return weights, float(svm.intercept_[0])


def _calibrated_slope(signed_margins: Floats) -> float:
    """Platt's scaling without an offset, so that a probability of 0.5 is the SVM's boundary."""
    doubt = 1 / (len(signed_margins) + 2)  # Platt's soft targets keep the slope finite

    def loss(slope: float) -> float:
        odds = slope * signed_margins
        return float(np.mean(np.logaddexp(0, -odds) + doubt * odds))

    return float(minimize_scalar(loss, bounds=(0.2, 20), method="bounded").x)


def _at_most(limit: int, codes: NDArray[np.intp], seed: int) -> NDArray[np.intp]:
    """The rows to train on: all of them, or a draw that thins the largest classes."""
    order = np.random.default_rng(seed).permutation(len(codes)).tolist()
    return np.sort(in_turns(order, codes.tolist())[:limit])
