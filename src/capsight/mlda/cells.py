"""The cells into which a bank's planes cut the color cube, found as colors are first seen.

All colors of one cell lie in the same regions.
"""

import threading

import numpy as np
from numpy.typing import NDArray

from capsight.compiled import compiled
from capsight.mlda.bank import Bank
from capsight.mlda.color_spaces import STEPS, Floats, color_space_named
from capsight.mlda.palette import COLORS, Keys, to_pixels

# A color's entry holds each channel's value in steps, and above those its cell. 0 is "not seen".
Entries = NDArray[np.uint64]
CHANNEL_BITS = 10
CELL_SHIFT = 4 * CHANNEL_BITS
BUCKETS = 1 << 20


class ColorCells:
    """Shared by all threads."""

    def __init__(self, bank: Bank) -> None:
        self._space = color_space_named(bank.color_space)
        self._planes = np.zeros((5, -(-len(bank) // 64) * 64))
        self._planes[: bank.coef.shape[1], : len(bank)] = bank.coef.T
        self._planes[4, : len(bank)] = bank.intercept
        self._entries = np.zeros(COLORS, np.uint64)
        self._members = np.zeros((1, self._planes.shape[1] // 64), np.uint64)
        # A chained hash table from the members to their cell.
        self._first, self._next = np.zeros(BUCKETS, np.uint32), np.zeros(1, np.uint32)
        self._count = 1
        self._adding = threading.Lock()

    def look_up(self, keys: Keys) -> tuple[Entries, NDArray[np.uint8]]:
        """The colors' entries, and for each cell one bit for each model whose region holds it."""
        entries = np.empty(len(keys), np.uint64)
        unseen = _gather(self._entries, keys, entries)
        with self._adding:
            if len(unseen):
                entries[unseen] = self._add(keys[unseen])
            return entries, self._members[: self._count].view(np.uint8)

    def _add(self, keys: Keys) -> Entries:
        if self._count + len(keys) > len(self._next):
            more = self._count + 2 * len(keys)
            self._members = np.pad(self._members, ((0, more), (0, 0)))
            self._next = np.pad(self._next, (0, more))
        values = np.zeros((len(keys), 4))
        values[:, : len(self._space.channels)] = self._space.convert(to_pixels(keys))
        tables = self._entries, self._members, self._first, self._next
        self._count = _place(keys, values, self._planes, *tables, self._count)
        return self._entries[keys]


@compiled
def _gather(table: Entries, keys: Keys, entries: Entries) -> NDArray[np.uint32]:
    unseen, count = np.empty(len(keys), np.uint32), 0
    for i in range(len(keys)):
        entries[i] = table[keys[i]]
    for i in range(len(keys)):
        if entries[i] == 0:
            unseen[count] = i
            count += 1
    return unseen[:count]


@compiled
def _place(
    keys: Keys,
    values: Floats,
    planes: Floats,
    table: Entries,
    members: NDArray[np.uint64],
    first: NDArray[np.uint32],
    following: NDArray[np.uint32],
    count: int,
) -> int:
    for i in range(len(keys)):
        if table[keys[i]]:  # Several views may bring the same new color.
            continue
        a, b, c, d = values[i, 0], values[i, 1], values[i, 2], values[i, 3]
        digest = np.uint64(0)
        for word in range(members.shape[1]):
            bits = np.uint64(0)
            for bit in range(64):
                m = np.uint64(64 * word + bit)
                side = a * planes[0, m] + b * planes[1, m] + c * planes[2, m] + d * planes[3, m]
                bits |= np.uint64(side + planes[4, m] > 0) << np.uint64(bit)
            members[count, word] = bits
            digest = (digest ^ bits ^ bits >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
        bucket = (digest >> np.uint64(44)) % np.uint64(BUCKETS)
        cell, word = np.int64(first[bucket]), 0
        while cell and word < members.shape[1]:
            if members[cell, word] == members[count, word]:
                word += 1
            else:
                cell, word = np.int64(following[cell]), 0
        if not cell:
            cell, following[count], first[bucket] = np.int64(count), first[bucket], count
            count += 1
        entry = cell << CELL_SHIFT
        for channel in range(4):
            entry |= np.int64(values[i, channel] * STEPS) << CHANNEL_BITS * channel
        table[keys[i]] = entry
    return count
