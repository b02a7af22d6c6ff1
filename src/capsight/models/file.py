"""Opening a saved model."""

import os
from pathlib import Path
from pkgutil import resolve_name

from capsight.detector import Arrays
from capsight.errors import InputError
from capsight.models.card import check_card
from capsight.models.container import damaged, read_container, stated_checksum
from capsight.models.model import DETECTORS, Model
from capsight.runtime.session import CPU, open_each

STARTER = Path(__file__).with_name("starter.capsight")
# The fingerprints of those that earlier releases shipped.
EARLIER_STARTERS = {"3095dd36591b671d13f33de27d99ffa13bb87a65a4e8703c33ab3976f18088fc"}
COPIES = 5  # of the weights, that opening a graph may hold at once
_tried: set[str] = set()  # fingerprints


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """The model in a file made by `train`, `teach` or `import`, or else the starter model."""
    place = STARTER if path is None else Path(path)
    header, arrays, fingerprint = read_container(place)
    if fingerprint not in {stated_checksum(STARTER), *EARLIER_STARTERS, *_tried}:
        try:
            try_graphs(arrays)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        _tried.add(fingerprint)
    try:
        detector = resolve_name(DETECTORS[header["kind"]]).from_state(header["values"], arrays)
        check_card(header["card"], detector.diseases)
    except (LookupError, ValueError, TypeError, AttributeError) as error:
        raise damaged(place) from error
    model = Model(detector, header["card"], (header["values"], arrays))
    model.fingerprint = fingerprint
    return model


def try_graphs(arrays: Arrays) -> None:
    """In a watched process, before this one opens them. A graph's name ends in .onnx."""
    if graphs := [array.tobytes() for name, array in arrays.items() if name.endswith(".onnx")]:
        from capsight.runtime.watching import watched

        watched(COPIES * sum(map(len, graphs)), open_each, graphs)


def device_of(model: Model) -> str:
    """Only an imported model uses a GPU, taught or not."""
    return getattr(getattr(model.detector, "base", model.detector), "device", CPU)
