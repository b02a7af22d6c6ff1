"""The paper's features as a scikit-learn transformer."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from capsight.errors import InputError
from capsight.frames.arrays import as_frame
from capsight.frames.field_of_view import field_of_view
from capsight.frames.view import Image, Mask
from capsight.mlda.bank import fit_bank
from capsight.mlda.color_spaces import Floats, color_space_named
from capsight.mlda.kernel import Kernel
from capsight.mlda.pdfs import pdf_named
from capsight.parallel import in_order


class MldaFeatures(TransformerMixin, BaseEstimator):
    """Fits one LDA to each masked frame, then describes any frame by a PDF in each LDA's region.

    After `fit`, region m is where `coef_[m] @ pixel + intercept_[m] > 0` in the field of view.
    The defaults are the paper's. `capsight train` uses Lab and equal priors.
    """

    def __init__(
        self,
        color_space: str = "rgb",
        pdf: str = "normal",
        bank_size: int = 126,
        equal_priors: bool = False,
        random_state: int = 0,
    ) -> None:
        self.color_space = color_space
        self.pdf = pdf
        self.bank_size = bank_size
        self.equal_priors = equal_priors
        self.random_state = random_state

    def fit(
        self,
        X: Sequence[ArrayLike],
        y: Iterable[Any] | None = None,
        masks: Iterable[ArrayLike | None] | None = None,
    ) -> Self:
        """`masks` has an entry for each frame: non-zero on the lesion, or None.

        With labels in `y`, the bank is shared evenly among them.
        """
        frames, marks = list(X), [] if masks is None else list(masks)
        if len(marks) != len(frames):
            raise InputError(
                f"Expected masks= with a mask or None for each of the {len(frames)} frames, "
                f"but got {len(marks)}."
            )
        labels = [""] * len(frames) if y is None else [str(label) for label in y]
        masked = [i for i, mask in enumerate(marks) if mask is not None and np.any(mask)]

        def outlined(candidate: int) -> tuple[Image, Mask]:
            index = masked[candidate]
            image, mask = as_frame(frames[index]), np.asarray(marks[index]) != 0
            if mask.shape != image.shape[:2]:
                raise InputError(f"Mask {index} is {mask.shape}, but its frame {image.shape[:2]}.")
            return image, mask

        bank = fit_bank(
            outlined,
            [labels[index] for index in masked],
            color_space=self.color_space,
            size=self.bank_size,
            seed=self.random_state,
            equal_priors=self.equal_priors,
        )
        self.kernel_ = Kernel(bank, self.pdf)
        self.coef_, self.intercept_ = bank.coef, bank.intercept
        return self

    def transform(self, X: Iterable[ArrayLike]) -> Floats:
        """(n, models * channels * parameters), in that order. An empty region gives zeros."""
        check_is_fitted(self)

        def measure(frame: ArrayLike) -> Floats:
            image = as_frame(frame)
            return self.kernel_.features(image, field_of_view(image))

        return np.reshape(list(in_order(measure, X)), (-1, self.kernel_.size))

    def get_feature_names_out(self, input_features: None = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        names = [
            f"lda{model}_{channel}_{parameter}"
            for model in range(len(self.coef_))
            for channel in color_space_named(self.color_space).channels
            for parameter in pdf_named(self.pdf).parameters
        ]
        return np.array(names, dtype=object)
