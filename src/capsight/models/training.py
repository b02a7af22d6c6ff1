"""Training a model by either method."""

from collections.abc import Sequence
from pkgutil import resolve_name

from capsight.datasets.sample import Sample, findings_of
from capsight.detector import NORMAL
from capsight.errors import InputError
from capsight.mlda.color_spaces import color_space_named
from capsight.mlda.pdfs import pdf_named
from capsight.models.card import new_card
from capsight.models.model import Model
from capsight.progress import Progress, silent
from capsight.settings import Settings

METHODS = {
    "mlda": "capsight.mlda.training:train_detector",
    "network": "capsight.network.training.train:train_detector",
}
MOST_TRAINED = 50  # diseases: the paper's method has a machine for each pair


def train(samples: Sequence[Sample], settings: Settings, progress: Progress = silent) -> Model:
    if settings.method not in METHODS:
        raise InputError(f"{settings.method!r} is not a method. Choose {' or '.join(METHODS)}.")
    color_space_named(settings.color_space)
    pdf_named(settings.pdf)
    findings = [finding for sample in samples for finding in findings_of(sample)]
    labels = {finding.label for finding in findings}
    if NORMAL not in labels or not 1 < len(labels) <= MOST_TRAINED + 1:
        raise InputError(
            f"Training needs frames labelled `{NORMAL}`, and 1 to {MOST_TRAINED} diseases. "
            f"The data has {len(labels)} label(s): {', '.join(sorted(labels)[:10])}."
        )
    detector, validation = resolve_name(METHODS[settings.method])(samples, settings, progress)
    return Model(detector, new_card(findings, detector.diseases, settings, validation))
