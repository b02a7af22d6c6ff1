"""Drawing augmented training frames, with what the network should say of them."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter

from capsight.frames.view import Image
from capsight.network.recipe import Recipe
from capsight.network.training.augmentation.camera import (
    Planes,
    border,
    geometric,
    photometric,
    restyle,
    wall_color,
)
from capsight.network.training.augmentation.copy_paste import match_color, paste
from capsight.network.training.augmentation.fluid_overlay import add_fluid
from capsight.network.training.augmentation.lesions import add_debris, add_mass, add_spot
from capsight.network.training.frame_set import FrameSet

STRIDE = 8  # pixels to a cell of a lesion map
NORMAL_WEIGHT = 1.6  # more normal frames are drawn, since some become hosts of lesions
# A frame may show more than its labels: an ulcer can bleed, and has edema around it.
OTHER_DISEASES = 0.35


@dataclass
class AugmentedSample:
    """One frame and its targets. A weight of 0 means that the answer is not known."""

    picture: Image
    maps: NDArray[np.float32]  # (diseases, cells, cells)
    map_weights: NDArray[np.float32]  # (diseases,)
    present: NDArray[np.float32]  # (diseases,)
    weights: NDArray[np.float32]  # (diseases,)


class Sampler:
    """Draws from the rows whose `emphasis` is above zero, and from no others."""

    def __init__(self, frames: FrameSet, emphasis: NDArray[np.float64], recipe: Recipe) -> None:
        self.frames, self.recipe = frames, recipe
        probabilities = _probabilities(frames, emphasis)
        self._probabilities = probabilities
        self._normal = np.cumsum(probabilities * (frames.labels < 0))
        self._is_blood = np.append(frames.blood, False)  # by label; normal's is -1
        self._simulated = frames.simulated
        # Tumors are mostly outlined in colonoscopy, which has no normal capsule frames beside it.
        self._foreign = frames.masked & ~self._is_blood[frames.labels]
        # A lesion cut from a frame with several labels could bring a part of another with it.
        donors = frames.masked & (np.bincount(frames.owners) == 1)[frames.owners]
        self._donors = np.cumsum(probabilities * donors * np.where(self._foreign, 2, 1))

    def choose(self, count: int, losses: NDArray[np.float32], random: Generator) -> list[int]:
        """Rows to draw: more often those that the network last got wrong."""
        cumulative = np.cumsum(self._probabilities * (1 + self.recipe.mining * losses))
        return [_pick(cumulative, random) for _ in range(count)]

    def draw(self, index: int, size: int, random: Generator) -> AugmentedSample:
        frames, recipe = self.frames, self.recipe
        label, rows = frames.labels[index], frames.rows_of(frames.owners[index])
        shows_blood = self._is_blood[frames.labels[rows]].any()
        # A copy of the generator poses the frame's other masks as it poses the frame.
        lesions = {
            frames.labels[row]: self._geometric(row, size, deepcopy(random))[3] / 255
            for row in rows
            if row != index and frames.masked[row]
        }
        planes = self._geometric(index, size, random)
        inside = (planes[0] > 0) & border(size, recipe.round_borders, random)
        if frames.masked[index]:
            lesions[label] = planes[3] / 255
        if not shows_blood and random.random() < recipe.restyling:
            restyle(planes, wall_color(self._normal_frame(48, random)), random)
        if label < 0:
            lesions = self._simulate(planes, random)
        elif (
            recipe.copy_paste and self._foreign[index] and not shows_blood and random.random() < 0.8
        ):
            match_color(planes, self._normal_frame(32, random), 1)
        if not shows_blood and not lesions and random.random() < recipe.fluid_overlay:
            share = 0.55 if label < 0 else 0.25
            blood = "bleeding" in self._simulated and random.random() < share
            overlay = add_fluid(planes[:3], blood, random)
            if blood:
                lesions[self._simulated["bleeding"]] = overlay
        if random.random() < recipe.debris:
            add_debris(planes, random)
        picture = photometric(planes[:3] * inside, recipe.jitter, recipe.compression, random)
        lesions = {disease: part * inside for disease, part in lesions.items()}
        return self._sample(picture, frames.labels[rows], lesions)

    def _geometric(self, index: int, size: int, random: Generator) -> Planes:
        zoom = 0.98 + 0.35 * random.random() ** 2
        return geometric(self.frames.pixels[index], size, zoom, abs(1 - 1 / zoom) / 2, random)

    def _normal_frame(self, size: int, random: Generator) -> Planes:
        return self._geometric(_pick(self._normal, random), size, random)

    def _simulate(self, host: Planes, random: Generator) -> dict[int, NDArray[np.float32]]:
        """Perhaps put a lesion into a normal frame. Return where, by its disease."""
        recipe, simulated = self.recipe, self._simulated
        if self._donors[-1] and random.random() < recipe.copy_paste:
            return self._paste(host, random)
        if "angiectasia" in simulated and random.random() < recipe.spots:
            red = random.random() < 0.7
            spots = [add_spot(host, red, random) for _ in range(random.choice([1, 1, 1, 2, 4]))]
            if red:  # Widened to fill a cell, so that the smallest spot counts.
                return {simulated["angiectasia"]: maximum_filter(np.max(spots, axis=0), STRIDE - 1)}
        elif "tumor" in simulated and random.random() < recipe.masses:
            pixels = self.frames.pixels[_pick(self._normal, random)]
            wall = geometric(pixels, host.shape[1], random.uniform(1.6, 3), 0.1, random)
            return {simulated["tumor"]: add_mass(host, wall, random)}
        return {}

    def _paste(self, host: Planes, random: Generator) -> dict[int, NDArray[np.float32]]:
        index, size = _pick(self._donors, random), host.shape[1]
        label = self.frames.labels[index]
        donor = geometric(self.frames.pixels[index], size, random.uniform(0.6, 1.3), 0.15, random)
        if decoy := random.random() < 0.3:  # Normal tissue in a lesion's shape: seams mean nothing.
            donor[:3] = self._normal_frame(size, random)[:3]
        hue = random.uniform(0, 0.2) if self._is_blood[label] else random.uniform(0.6, 1)
        lesion = paste(host, donor, random.uniform(0, 1) if decoy else hue)
        return {} if decoy else {label: lesion}

    def _sample(
        self, picture: Image, labels: NDArray[np.intp], lesions: dict[int, NDArray[np.float32]]
    ) -> AugmentedSample:
        count, cells = len(self.frames.diseases), len(picture) // STRIDE
        maps = np.zeros((count, cells, cells), np.float32)
        present = np.zeros(count, np.float32)
        diseases = labels[labels >= 0]
        weights = np.full(count, OTHER_DISEASES if len(diseases) or lesions else 1, np.float32)
        map_weights = weights.copy()
        present[diseases], weights[diseases], map_weights[diseases] = 1, 1, 0
        for disease, lesion in lesions.items():
            maps[disease] = lesion[1::2, 1::2].reshape(cells, 4, cells, 4).mean(axis=(1, 3))
            shown = maps[disease].max() > 0.5
            present[disease], weights[disease], map_weights[disease] = shown, shown, 1
        return AugmentedSample(picture, maps, map_weights, present, weights)


def _probabilities(frames: FrameSet, emphasis: NDArray[np.float64]) -> NDArray[np.float64]:
    """Neighboring frames are near copies, so n alike count as the square root of n.

    A label's share comes from its groups. Within it, frames of unusual color are drawn more, and
    so are the normal frames of a small source, which are all that is known of its camera.
    """

    def shares(*columns: NDArray[np.intp]) -> NDArray[np.float64]:
        _, kind, counts = np.unique(columns, axis=1, return_inverse=True, return_counts=True)
        return emphasis / np.sqrt(counts[kind])

    def totals(kinds: NDArray[np.intp], weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(kinds, weights)[kinds].astype(np.float64) + 1e-9

    labels = frames.labels + 1
    by_group = shares(frames.groups, labels) * np.where(labels == 0, NORMAL_WEIGHT, 1)
    red, green, blue = np.log(frames.colors + 4).T
    color = np.rint([red / 0.3, (red - green) / 0.1, (red - blue) / 0.25]).astype(np.intp)
    by_color = shares(frames.groups, labels, *color)
    kinds = labels * (frames.sources.max() + 1) + frames.sources
    of_kind = totals(kinds, by_group) ** np.where(labels == 0, 0.7, 1)
    weights = by_color * of_kind / totals(kinds, by_color)
    return weights * totals(labels, by_group) / totals(labels, weights)


def _pick(cumulative: NDArray[np.float64], random: Generator) -> int:
    return int(np.searchsorted(cumulative, random.random() * cumulative[-1], side="right"))
