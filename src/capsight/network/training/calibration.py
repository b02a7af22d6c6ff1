"""Choosing groups to keep back, and calibrating on what the network says of them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from capsight.datasets.folds import group_codes
from capsight.datasets.sample import Sample
from capsight.network.fusion import Floats, probabilities

FEWEST_GROUPS = 3  # a label with fewer keeps them all for training
MOST_HELD = 0.4  # of any label's frames
# The network's weight, color's weight and the bias: a row for bleeding, and one that the other
# diseases share. A few groups are a noisy guide, so the fit is drawn towards these values.
USUAL = np.array([[0.9, 0.1, 0.0], [1.0, 0.0, 0.0]])
LEEWAY = np.array([[0.15, 0.08, 0.3], [0.2, 0.05, 0.4]])
# Added after the fit. Lesions are far rarer in a study than in the fit's even mix, and false alarms
# would fill the findings. Blood is spared, since a missed bleed costs the most.
LEANING = np.array([[0, 0, 0], [0, 0, np.log(0.75)]])
FRAMES_PER_GROUP = 10  # a group's frames are so alike that they count as at most this many


def held_out(samples: Sequence[Sample], share: float, seed: int) -> NDArray[np.bool_]:
    """Whole groups: about this share of those that hold each label in each source."""
    groups = group_codes([sample.group for sample in samples])
    kinds = group_codes([(s.source, label) for s in samples for label in s.labels])
    counts = np.zeros((groups.max() + 1, kinds.max() + 1))
    np.add.at(counts, (groups.repeat([len(s.labels) for s in samples]), kinds), 1)
    holds = counts > 0
    spread = holds.sum(axis=0)
    room = np.where(spread >= FEWEST_GROUPS, MOST_HELD * counts.sum(axis=0), 0)
    wanted, chosen = share * spread, np.zeros(len(counts), bool)
    for group in np.random.default_rng(seed).permutation(len(counts)):
        if (wanted[holds[group]] > 0).any() and (counts[group] <= room).all():
            chosen[group] = True
            room -= counts[group]
            wanted -= holds[group]
    return chosen[groups]


def calibrate(
    logits: Floats,
    colors: Floats,
    labels: NDArray[np.intp],
    groups: NDArray[np.intp],
    blood: NDArray[np.bool_],
) -> Floats:
    """Each disease's network weight, color weight and bias, (3, diseases).

    Normal and diseased frames weigh the same in all, whatever the dataset's own mix.
    """
    rows = (~blood).astype(int)
    if not (labels < 0).any() or not (labels >= 0).any():
        return (USUAL + LEANING)[rows].T
    _, cell, counts = np.unique(
        [groups, labels < 0], return_inverse=True, return_counts=True, axis=1
    )
    weights = np.minimum(FRAMES_PER_GROUP / counts[cell], 1)
    weights *= weights.sum() / 2 / np.bincount(labels < 0, weights)[(labels < 0).astype(int)]

    # Mixing up two lesions is no mistake here: it would flatten every score towards doubt.
    kinds = np.where(labels < 0, 2, rows[labels])

    def cost(moves: Floats) -> float:
        slope, color, bias = (USUAL + LEEWAY * moves.reshape(USUAL.shape))[rows].T
        scores = probabilities(slope * logits + color * colors + bias, blood)
        bleeding, other = (scores[:, rows == row].sum(axis=1) for row in (0, 1))
        # The floor keeps a few wrong labels from deciding the fit.
        right = np.log(np.choose(kinds, [bleeding, other, 1 - bleeding - other]) + 0.01)
        return float(moves @ moves / 2 - weights @ right)

    moves = minimize(cost, np.zeros(USUAL.size)).x
    return (USUAL + LEEWAY * moves.reshape(USUAL.shape) + LEANING)[rows].T
