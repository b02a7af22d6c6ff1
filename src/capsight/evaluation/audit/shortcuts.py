"""Classes that a model could learn from something other than the lesion."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import hypergeom

from capsight.evaluation.metrics import auc

PARTS = 5
CHANCE = 1e-6  # a pattern that is likelier than this in shuffled labels is not reported
PURE = 0.95  # a kind gives a class away when this share of its frames is of the class,
COVERS = 0.1  # and such kinds hold this share of the class
TELLING_AUC = 0.7


def shortcuts(labels: Sequence[str], kinds: Sequence[str]) -> dict[str, dict[str, Any]]:
    """For each class, how well its frames are known by their kind (of border, or source) alone."""
    names, kind = np.unique(np.asarray(kinds, dtype=str), return_inverse=True)
    sizes = np.bincount(kind)
    part = np.random.default_rng(0).permutation(len(kind)) % PARTS
    found = {}
    for label in sorted(set(labels)):
        positive = np.asarray(labels) == label
        n, hits = int(positive.sum()), np.bincount(kind[positive], minlength=len(names))
        # A frame's score is its class's share among the other parts' frames of its kind.
        scores = np.empty(len(kind))
        for held in (part == i for i in range(PARTS)):
            seen = np.bincount(kind[~held], minlength=len(names))
            shown = np.bincount(kind[~held & positive], minlength=len(names))
            scores[held] = ((shown + n / len(kind)) / (seen + 1))[kind[held]]
        area = auc(positive, scores) if len(names) > 1 else 0.5
        marked = np.flatnonzero(hypergeom.sf(hits - 1, len(kind), n, sizes) < CHANCE)
        given_away = hits[marked][hits[marked] >= PURE * sizes[marked]].sum() / n
        ranks_well = len(marked) > 0 and (area or 0) >= TELLING_AUC
        found[label] = {
            "telltale": bool(ranks_well or given_away >= COVERS),
            "auc": area,
            "given_away": float(given_away),
            "kinds": [
                {"kind": str(names[i]), "frames": int(sizes[i]), "of_class": int(hits[i])}
                for i in sorted(marked, key=lambda i: -hits[i])
            ],
        }
    return found
