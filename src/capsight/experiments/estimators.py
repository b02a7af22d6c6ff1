"""The few estimators of the paper that scikit-learn lacks, or has only in a slow form."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import polynomial_kernel

from capsight.compiled import compiled
from capsight.distances import squared_distances
from capsight.experiments.bench import Matrix
from capsight.lda import discriminant, moments

Labels = NDArray[Any]
TILE = 128  # training frames whose features stay in the processor's cache together


class ProbabilisticNetwork(ClassifierMixin, BaseEstimator):
    """A PNN: the class whose training frames' Gaussians sum highest.

    `width` is their σ, over the root of the number of features.
    """

    def __init__(self, width: float = 0.2) -> None:
        self.width = width

    def fit(self, X: Matrix, y: Labels) -> Self:
        self.classes_ = np.unique(y)
        self.members_ = [X[y == name] for name in self.classes_]
        return self

    def predict(self, X: Matrix) -> Labels:
        rate = -0.5 / (self.width**2 * X.shape[1])
        sums = [logsumexp(rate * squared_distances(X, own), axis=1) for own in self.members_]
        return self.classes_[np.argmax(sums, axis=0)]


class WeightedDiscriminant(ClassifierMixin, BaseEstimator):
    """LDA that takes a weight for each frame, as boosting needs."""

    def __init__(self, ridge: float = 1e-2) -> None:
        self.ridge = ridge

    def fit(self, X: Matrix, y: Labels, sample_weight: Matrix | None = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        priors = np.bincount(codes, weights) / weights.sum()
        each = [moments(X[codes == i], weights[codes == i]) for i in range(len(priors))]
        pooled = np.average([own.covariance for own in each], axis=0, weights=priors)
        planes = [discriminant(own.mean, each[0].mean, pooled, self.ridge) for own in each[1:]]
        self.coef_, intercepts = map(np.array, zip(*planes, strict=True))
        self.intercept_ = intercepts + np.log(priors[1:] / priors[0])
        return self

    def predict(self, X: Matrix) -> Labels:
        logits = X @ self.coef_.T + self.intercept_  # against the first class
        return self.classes_[np.insert(logits, 0, 0, axis=1).argmax(axis=1)]


class CubicKernel(TransformerMixin, BaseEstimator):
    """(x·y / features + 1)³ against the training frames: twice as fast as libsvm's own loop."""

    def fit(self, X: Matrix, y: Labels | None = None) -> Self:
        self.frames_ = X
        return self

    def transform(self, X: Matrix) -> Matrix:
        return polynomial_kernel(X, self.frames_, degree=3, coef0=1)


class CityBlock(TransformerMixin, BaseEstimator):
    """City-block distances to the training frames, for a KNN with a precomputed metric."""

    def fit(self, X: Matrix, y: Labels | None = None) -> Self:
        self.frames_ = np.ascontiguousarray(X.T, np.float32)
        return self

    def fit_transform(self, X: Matrix, y: Labels | None = None) -> Matrix:
        """A KNN reads only the shape of the distances among its training frames."""
        self.fit(X)
        return np.broadcast_to(np.float32(0), (len(X), len(X)))

    def transform(self, X: Matrix) -> Matrix:
        return _city_block(np.ascontiguousarray(X, np.float32), self.frames_)


@compiled
def _city_block(rows: Matrix, columns: Matrix) -> Matrix:
    """The inner loop runs across frames, so it is vectorized without reordering any sum."""
    distances = np.zeros((len(rows), columns.shape[1]), np.float32)
    for start in range(0, columns.shape[1], TILE):
        tile = columns[:, start : start + TILE].copy()
        for row in range(len(rows)):
            sums = distances[row, start : start + TILE]
            for feature in range(len(tile)):
                value = rows[row, feature]
                for i in range(len(sums)):
                    sums[i] += abs(tile[feature, i] - value)
    return distances


class HalfTheComponents(TransformerMixin, BaseEstimator):
    """PCA to half the dimension, turned back to the features' axes.

    Distances stay those of the components. The SVMs standardize their input, which would
    otherwise blow the weakest components up to the size of the strongest.
    """

    def fit(self, X: Matrix, y: Labels | None = None) -> Self:
        kept = max(min(X.shape[1] // 2, len(X)), 1)
        self.pca_ = PCA(kept, svd_solver="covariance_eigh").fit(X)
        return self

    def transform(self, X: Matrix) -> Matrix:
        return self.pca_.inverse_transform(self.pca_.transform(X))
