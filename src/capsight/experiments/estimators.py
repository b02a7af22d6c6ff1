"""The few estimators of the paper that scikit-learn lacks."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve
from scipy.special import logsumexp
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import polynomial_kernel

from capsight.experiments.bench import Matrix
from capsight.mlda.machines import squared_distances

Labels = NDArray[Any]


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
        shares = np.eye(len(self.classes_))[codes].T * (weights / weights.sum())
        priors = shares.sum(axis=1)
        means = shares @ X / priors[:, None]
        centered = ((X - means[codes]) * np.sqrt(shares.sum(axis=0))[:, None]).astype(X.dtype)
        covariance = centered.T @ centered + self.ridge * np.eye(X.shape[1])
        self.coef_ = solve(covariance, means.T, assume_a="pos").T
        self.intercept_ = np.log(priors) - (self.coef_ * means).sum(axis=1) / 2
        return self

    def predict(self, X: Matrix) -> Labels:
        return self.classes_[(X @ self.coef_.T + self.intercept_).argmax(axis=1)]


class CubicKernel(TransformerMixin, BaseEstimator):
    """(x·y / features + 1)³ against the training frames: far faster than libsvm's own loop."""

    def fit(self, X: Matrix, y: Labels | None = None) -> Self:
        self.frames_ = X
        return self

    def transform(self, X: Matrix) -> Matrix:
        return polynomial_kernel(X, self.frames_, degree=3, coef0=1)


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
