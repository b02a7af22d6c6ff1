"""From a disease's map to its outline."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from capsight.frames.view import Image, Mask

SIDE = 64  # cells of the grid on which an outline is drawn


class OutlineRule(NamedTuple):
    red_weight: float  # logits for each standard deviation of redness
    red_blur: float  # cells
    peak_share: float

    def redness(self, picture: Image) -> NDArray[np.float32]:
        """What red against green, compared with the picture's own, adds to a map of blood."""
        red, green, _ = picture.transpose(2, 0, 1).astype(np.float32)
        ratios, seen = np.log((red + 8) / (green + 8)), red > 0
        if not seen.any():
            return ratios * 0
        deviations = seen * (ratios - ratios[seen].mean()) / (ratios[seen].std() + 0.01)
        return self.red_weight * gaussian_filter(deviations, self.red_blur)

    def near_peak(self, levels: NDArray[np.float32]) -> Mask:
        """Relative to the peak, so that faint lesions and views full of blood both get a shape."""
        peak = levels.max()
        return levels >= min(self.peak_share * peak - 2.75, peak - 1)


RULE = OutlineRule(3, 1.5, 0.6)
FORMAT_1_RULE = OutlineRule(1, 0, 0.75)  # so that its studies keep the outlines that were read
