"""The paper's method, trained on a dataset's files."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from capsight.datasets.masks import read_mask
from capsight.datasets.sample import Sample, each_sample, findings_of
from capsight.detector import NORMAL
from capsight.frames.field_of_view import field_of_view
from capsight.frames.images import read_image
from capsight.frames.view import Image, Mask
from capsight.mlda.bank import Bank, fit_bank
from capsight.mlda.color_spaces import Floats
from capsight.mlda.detector import MldaDetector
from capsight.mlda.hierarchy import HierarchicalSVC
from capsight.mlda.kernel import Kernel
from capsight.progress import Progress, silent
from capsight.settings import Settings


def bank_from_samples(samples: Sequence[Sample], **options: Any) -> Bank:
    """It takes the options of `fit_bank`."""
    masked = [s for frame in samples for s in findings_of(frame) if s.mask and s.label != NORMAL]

    def outlined(index: int) -> tuple[Image, Mask] | None:
        image = read_image(masked[index].path)
        mask = read_mask(masked[index], image.shape)
        return None if mask is None else (image, mask)

    labels, groups = [sample.label for sample in masked], [sample.group for sample in masked]
    return fit_bank(outlined, labels, groups, **options)


def fit_kernel(samples: Sequence[Sample], settings: Settings, equal_priors: bool = False) -> Kernel:
    options = {"size": settings.bank_size, "seed": settings.seed, "equal_priors": equal_priors}
    bank = bank_from_samples(samples, color_space=settings.color_space, **options)
    return Kernel(bank, settings.pdf)


def measure_samples(
    samples: Sequence[Sample], kernel: Kernel, progress: Progress = silent
) -> Floats:
    def measure(sample: Sample) -> Floats:
        image = read_image(sample.path)
        return kernel.features(image, field_of_view(image))

    rows = each_sample(measure, samples, "Measuring frames", progress)
    return np.fromiter(rows, np.dtype((float, (kernel.size,))))


def train_detector(
    samples: Sequence[Sample], settings: Settings, progress: Progress = silent
) -> tuple[MldaDetector, dict[str, Any]]:
    """The detector, and what its tuning chose."""
    # With the pixels' own priors, a small lesion's model marks nothing in most frames.
    kernel = fit_kernel(samples, settings, equal_priors=True)
    # The SVMs set each disease against the others, so a frame with several is used only for one
    # that is never seen alone.
    alone = {sample.label for sample in samples if not sample.other_labels}
    samples = [
        finding
        for sample in samples
        for finding in findings_of(sample)
        if not sample.other_labels or finding.label not in alone
    ]
    features = measure_samples(samples, kernel, progress)
    progress("Tuning the SVMs", 0, None)
    groups = [sample.group for sample in samples]
    svc = HierarchicalSVC(random_state=settings.seed).fit(
        features, [sample.label for sample in samples], np.array(groups) if any(groups) else None
    )
    diseases = tuple(label for label in svc.classes_.tolist() if label != NORMAL)
    tuning = {
        "bank": {disease: kernel.bank.diseases.count(disease) for disease in diseases},
        "frames_used": svc.n_samples_used_,
        "C": svc.C_.tolist(),
        "sigma": svc.sigma_.round(2).tolist(),
    }
    return MldaDetector(diseases, kernel, svc.machines_), {"tuning": tuning}
