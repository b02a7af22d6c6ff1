"""The features that the paper compares itself with, as we read its short descriptions of them.

Each sees the field of view as a disc of one size, so neither a camera's border nor its resolution
decides how many blocks a frame has. Histograms are square-rooted, as is usual under an RBF kernel.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from scipy.cluster.vq import ClusterError, kmeans2
from scipy.spatial import KDTree
from skimage.feature import local_binary_pattern
from sklearn.cluster import KMeans

from capsight.experiments.bench import Bench, Extractor, Matrix
from capsight.experiments.regions import block_means
from capsight.experiments.splits import Chosen, Indexes
from capsight.frames.view import Image, View
from capsight.mlda.color_spaces import COLOR_SPACES
from capsight.mlda.palette import to_keys, to_pixels

SIDE = 192
FRAMES_PER_CLASS = 10  # that a vocabulary is learned from
PATTERNS = 59  # uniform patterns of 8 neighbors, and one bin for all others
WORDS_PER_CLASS = 20
PIXEL_STEP = 4  # the bag of words reads every fourth pixel of every fourth row
INDEX_BITS = 3  # of each channel, in the block histogram
PATCH = 8  # SALLC's blocks, in a disc of half the side
CODEBOOK = 128
NEIGHBORS = 5
REACH = 1.5  # SALLC uses a word only if it is within this many times the nearest one's distance


@cache
def circle(side: int) -> View:
    """The part of a square that every camera's field of view holds."""
    half = np.sqrt(np.maximum((0.49 * side) ** 2 - (np.arange(side) + 0.5 - side / 2) ** 2, 0))
    first = np.ceil(side / 2 - half)
    return View(np.column_stack([first, side - first]).astype(np.int32), side)


def disc(image: Image, view: View, side: int) -> Image:
    square = PIL.Image.fromarray(image).resize(
        (side, side), PIL.Image.Resampling.BILINEAR, view.box
    )
    return np.asarray(square) * circle(side).mask()[..., None]


def _histogram(bins: NDArray[Any], length: int) -> Matrix:
    return np.sqrt(np.bincount(bins, minlength=length) / len(bins))


def _blocks(image: Image, view: View) -> NDArray[np.uint8]:
    means, inside = block_means(disc(image, view, SIDE), circle(SIDE))
    return means[inside.mask()]


def lbp_histogram(image: Image, view: View) -> Matrix:
    gray = (disc(image, view, SIDE) @ np.array([0.299, 0.587, 0.114])).round().astype(np.uint8)
    patterns = local_binary_pattern(gray, P=8, R=1, method="nri_uniform")
    clear_of_rim = np.pad(circle(SIDE - 4).mask(), 2)
    return _histogram(patterns[clear_of_rim].astype(np.intp), PATTERNS)


def block_histogram(image: Image, view: View) -> Matrix:
    """Reference 9: the leading bits of a block's three means make its index."""
    leading = (_blocks(image, view) >> (8 - INDEX_BITS)).T
    return _histogram(np.ravel_multi_index(tuple(leading), (2**INDEX_BITS,) * 3), 8**INDEX_BITS)


def cluster_statistics(image: Image, view: View) -> Matrix:
    """Reference 8: the blocks fall into two clusters, which are described and subtracted."""
    blocks = _blocks(image, view).astype(float)
    by_redness = blocks[np.argsort(blocks[:, 0] - blocks[:, 1], kind="stable")]
    starts = np.array([half.mean(axis=0) for half in np.array_split(by_redness, 2)])
    try:
        _, cluster = kmeans2(blocks, starts, minit="matrix", missing="raise")
        clusters = [blocks[cluster == 0], blocks[cluster == 1]]
    except ClusterError:  # A frame of one color has one cluster.
        clusters = [blocks, blocks]
    statistics = np.mean, np.median, np.std, np.min, np.max
    pale, red = (
        np.hstack([*(each(members, axis=0) for each in statistics), len(members) / len(blocks)])
        for members in clusters
    )
    return np.hstack([pale, red, red - pale])


DESCRIPTORS = {
    "LBP histograms": lbp_histogram,
    "block histograms": block_histogram,
    "cluster statistics": cluster_statistics,
}


@dataclass(frozen=True)
class Descriptor:
    """Features that learn nothing."""

    name: str

    def prepare(self, bench: Bench) -> Extractor:
        values = bench.described(f"Measuring {self.name}", DESCRIPTORS[self.name])
        return lambda training: values


def _few_of_each_class(bench: Bench, training: Chosen) -> list[Indexes]:
    rng = np.random.default_rng(bench.settings.seed)
    members = (np.flatnonzero(training & (bench.labels == name)) for name in bench.classes)
    return [rng.permutation(frames)[:FRAMES_PER_CLASS] for frames in members]


def _words(points: Matrix, count: int, seed: int) -> Matrix:
    rows = points.reshape(-1, points.shape[-1])
    return KMeans(min(count, len(rows)), max_iter=30, random_state=seed).fit(rows).cluster_centers_


@dataclass(frozen=True)
class BagOfWords:
    """Reference 7: a histogram of YCbCr colors, over words that k-means finds in each class."""

    def prepare(self, bench: Bench) -> Extractor:
        step = np.s_[::PIXEL_STEP, ::PIXEL_STEP]
        inside = circle(SIDE).mask()[step]
        pixels = bench.described(
            "Sampling colors", lambda image, view: disc(image, view, SIDE)[step][inside]
        )
        # At 64 levels a channel, there are few enough colors to look each up once.
        distinct, which = np.unique(to_keys(pixels // 4 * 4 + 2), return_inverse=True)
        colors = COLOR_SPACES["ycbcr"].convert(to_pixels(distinct))

        def extract(training: Chosen) -> Matrix:
            words = np.vstack(
                [
                    _words(colors[which[frames]], WORDS_PER_CLASS, bench.settings.seed)
                    for frames in _few_of_each_class(bench, training)
                ]
            )
            word_of = KDTree(words).query(colors)[1]
            return np.array([_histogram(word_of[frame], len(words)) for frame in which])

        return extract


def _patch_statistics(image: Image, view: View) -> Matrix:
    """(blocks, 6): the mean and the deviation of H, S and V."""
    side = SIDE // 2
    shape = side // PATCH, PATCH, side // PATCH, PATCH
    inside = circle(side).mask().reshape(shape).all(axis=(1, 3))
    patches = disc(image, view, side).reshape(*shape, 3).swapaxes(1, 2)[inside]
    values = COLOR_SPACES["hsv"].convert(patches.reshape(-1, 3)).reshape(len(patches), -1, 3)
    return np.hstack([values.mean(axis=1), values.std(axis=1)]).astype(np.float32)


def local_codes(points: Matrix, words: Matrix) -> tuple[Indexes, Matrix]:
    """Each point's nearest words, and the weights, summing to 1, that best rebuild it from them."""
    distances, nearest = KDTree(words).query(points, NEIGHBORS)
    used = distances <= REACH * distances[:, :1]
    offsets = (words[nearest] - points[:, None]) * used[..., None]
    gram = offsets @ offsets.swapaxes(1, 2)
    gram += (1e-2 * np.trace(gram, axis1=1, axis2=2) + 1e-6)[:, None, None] * np.eye(NEIGHBORS)
    weights = np.linalg.solve(gram, used[..., None].astype(float))[..., 0]
    return nearest, weights / weights.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Sallc:
    """Reference 24: locality-constrained codes of blocks, max-pooled by each block's saliency."""

    def prepare(self, bench: Bench) -> Extractor:
        patches = bench.described("Measuring patches", _patch_statistics)
        colors = patches[..., :3]
        contrast = np.linalg.norm(colors - colors.mean(axis=1, keepdims=True), axis=2)
        saliency = (contrast + 1) / (contrast.max(axis=1, keepdims=True) + 1)

        def extract(training: Chosen) -> Matrix:
            few = np.concatenate(_few_of_each_class(bench, training))
            words = _words(patches[few], CODEBOOK, bench.settings.seed)
            pooled = np.zeros((len(patches), len(words)))
            for frames in np.array_split(np.arange(len(patches)), len(patches) // 256 + 1):
                nearest, weights = local_codes(patches[frames].reshape(-1, 6), words)
                owners = frames.repeat(patches.shape[1])[:, None]
                np.maximum.at(pooled, (owners, nearest), weights * saliency[frames].reshape(-1, 1))
            return pooled

        return extract
