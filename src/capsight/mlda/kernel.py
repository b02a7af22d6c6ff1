"""The paper's features of a frame, at a cost per pixel that does not depend on the bank's size.

Pixels are counted by color, colors are summed by cell, and cells are summed by region.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import add_vector, compiled
from capsight.frames.view import Image, View
from capsight.mlda.bank import Bank
from capsight.mlda.cells import CELL_SHIFT, CHANNEL_BITS, ColorCells, Entries
from capsight.mlda.color_spaces import Floats
from capsight.mlda.palette import palette, to_keys
from capsight.mlda.pdfs import Pdf, pdf_named

LANE = (0,) * 8  # A tuple's length is known when compiling, so tuples give the vectors' widths.
POOLS = 259  # one for each byte, and some spare so that octets do not share the cache's sets


class Kernel:
    """Any number of threads may use one kernel. It gets faster as it learns the colors."""

    def __init__(self, bank: Bank, pdf: str | Pdf = "normal") -> None:
        self.bank, self.pdf = bank, pdf.lower() if isinstance(pdf, str) else pdf
        self._pdf = pdf_named(pdf) if isinstance(pdf, str) else pdf
        self._terms = np.column_stack(self._pdf.terms())
        self._cells = ColorCells(bank)
        self.size = bank.coef.size * len(self._pdf.parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self.bank, self.pdf)

    def features(self, image: Image, view: View) -> Floats:
        """By model, then channel, then parameter."""
        return self.measure(image, view)[1].ravel()

    def measure(self, image: Image, view: View) -> tuple[Floats, Floats]:
        """Each region's pixels, and its (channels, parameters), which are 0 if it is empty."""
        [pixels], [fits] = self.measure_all([image], [view])
        return pixels, fits

    def measure_all(self, images: Sequence[Image], views: Sequence[View]) -> tuple[Floats, Floats]:
        """As `measure`, for several views, which share the steps that hold the GIL."""
        keys, counts = zip(*map(palette, images, views), strict=True)
        entries, members = self._cells.look_up(np.concatenate(keys))
        (models, channels), terms = self.bank.coef.shape, self._terms.shape[1]
        totals = _sum_views(
            *(entries, np.concatenate(counts), np.cumsum([0, *map(len, keys)]), members, models),
            *(self._terms, (0,) * channels, (0,) * terms),
        )
        pixels = totals[..., channels * terms]
        filled = pixels > 0
        means = totals[filled][:, : channels * terms] / pixels[filled][:, None]
        fits = np.zeros((len(images), models, channels, len(self._pdf.parameters)))
        for i, values in enumerate(self._pdf.fit(*(means[:, t::terms] for t in range(terms)))):
            fits[filled, :, i] = values
        return pixels, fits

    def votes(self, image: Image, view: View, disease: str) -> NDArray[np.float32]:
        """For each pixel, the share of the disease's models whose region holds it.

        A disease that has no models of its own borrows them all.
        """
        own = np.array(self.bank.diseases) == disease
        own |= not own.any()
        inside = view.mask()
        entries, members = self._cells.look_up(to_keys(image)[inside])
        cells, which = np.unique(entries >> np.uint64(CELL_SHIFT), return_inverse=True)
        held = np.unpackbits(members[cells], axis=1, count=len(own), bitorder="little")
        shares = np.zeros(inside.shape, np.float32)
        shares[inside] = held[:, own].mean(axis=1)[which]
        return shares


@compiled
def _sum_views(
    entries: Entries,
    counts: NDArray[np.uint16],
    starts: NDArray[np.int64],
    members: NDArray[np.uint8],
    models: int,
    terms: Floats,
    channels: tuple[int, ...],
    width: tuple[int, ...],
) -> Floats:
    totals = np.empty((len(starts) - 1, models, len(channels) * len(width) + 1))
    for view in range(len(totals)):
        own = slice(starts[view], starts[view + 1])
        cells, sums = _sum_by_cell(entries[own], counts[own], len(members), terms, channels, width)
        padded = _sum_by_region(cells, sums, members, models)
        for model, term in np.ndindex(totals.shape[1:]):
            totals[view, model, term] = padded[model, term]
    return totals


@compiled
def _sum_by_cell(
    entries: Entries,
    counts: NDArray[np.uint16],
    cell_count: int,
    terms: Floats,
    channels: tuple[int, ...],
    width: tuple[int, ...],
) -> tuple[NDArray[np.uint32], Floats]:
    """The cells that the frame touches, and for each its channels' terms and then its pixels.

    They come in the order of the pixels, so no sum depends on what other frames were seen.
    """
    row_of = np.zeros(cell_count, np.uint32)  # from 1
    rows, cells = np.empty(len(entries), np.uint32), np.empty(len(entries) + 1, np.uint32)
    touched = 0
    for i in range(len(entries)):
        cell = entries[i] >> np.uint64(CELL_SHIFT)
        if not row_of[cell]:
            cells[touched] = cell
            touched += 1
            row_of[cell] = touched
        rows[i] = row_of[cell] - 1
    last = len(channels) * len(width)
    stride = (last // len(LANE) + 1) * len(LANE)
    sums = np.zeros((touched, stride))
    for i in range(len(entries)):
        row, entry, count = rows[i], np.int64(entries[i]), float(counts[i])
        for channel in range(len(channels)):
            level = entry >> CHANNEL_BITS * channel & (1 << CHANNEL_BITS) - 1
            at = row * stride + channel * len(width)
            add_vector(sums, at, terms, level * len(width), count, width)
        sums[row, last] += count
    return cells[:touched], sums


@compiled
def _sum_by_region(
    cells: NDArray[np.uint32], sums: Floats, members: NDArray[np.uint8], models: int
) -> Floats:
    """Eight models at a time: cells are pooled by those eight bits, and the pools are folded."""
    stride, octets = sums.shape[1], (models + 7) // 8
    totals = np.zeros((8 * octets, stride))
    for lane in range(0, stride, len(LANE)):
        pools = np.zeros((octets, POOLS, len(LANE)))
        for i in range(len(cells)):
            bits = members[cells[i]]
            for octet in range(octets):
                pool = POOLS * octet + bits[octet]
                add_vector(pools, pool * len(LANE), sums, i * stride + lane, 1.0, LANE)
        for octet in range(octets):
            for bit in range(7, -1, -1):
                for pool in range(POOLS * octet, POOLS * octet + (1 << bit)):
                    upper = (pool + (1 << bit)) * len(LANE)
                    add_vector(totals, (8 * octet + bit) * stride + lane, pools, upper, 1.0, LANE)
                    add_vector(pools, pool * len(LANE), pools, upper, 1.0, LANE)
    return totals[:models]
