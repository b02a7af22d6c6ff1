"""Stacking findings that look alike behind the first of them."""

from dataclasses import replace

import numpy as np

from capsight.distances import squared_distances
from capsight.study.findings import Analysis
from capsight.study.passes.appearance import (
    SAME_VIEW,
    blocks,
    color_layouts,
    mean_features,
)
from capsight.study.table import Table

SAME_FEATURES = 0.2  # a distance between unit vectors
OPEN_STACKS = 2000  # of each label: later ones take no members, which bounds the work


def stack(table: Table, analysis: Analysis) -> Analysis:
    """A member looks like its stack's first finding itself, and not just like another member."""
    findings = analysis.findings
    kinds: dict[tuple[str, bool], list[int]] = {}
    for rank, found in enumerate(findings):
        kinds.setdefault((found.label, found.demoted), []).append(rank)
    keys = np.array([found.key_frame for found in findings], np.intp)
    layouts, features = color_layouts(table, keys), mean_features(table, keys)
    features /= np.linalg.norm(features, axis=1, keepdims=True).clip(1e-12)
    firsts = np.arange(len(findings))
    for ranks in map(np.array, kinds.values()):
        tops = ranks[:0]
        for block in blocks(len(ranks)):
            these = ranks[block]
            those = np.append(tops, these[: OPEN_STACKS - len(tops)])
            alike = squared_distances(layouts[these], layouts[those]) <= SAME_VIEW**2
            alike &= layouts[these].any(axis=1, keepdims=True)
            for row in np.flatnonzero(alike.any(axis=1)):
                rank, others = these[row], those[alike[row]]
                others = others[(others < rank) & (firsts[others] == others)]
                if len(others):
                    distances = np.linalg.norm(features[others] - features[rank], axis=1)
                    if distances.min() <= SAME_FEATURES:
                        firsts[rank] = others[distances.argmin()]
            tops = those[firsts[those] == those]
    numbers = np.unique(firsts, return_inverse=True)[1].tolist()
    stacked = [replace(found, stack=n) for found, n in zip(findings, numbers, strict=True)]
    return replace(analysis, findings=stacked)
