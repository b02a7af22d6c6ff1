"""Where a video's key frames are."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

from capsight.frames.video.packets import Key, Numbered, Opener, PacketReader

LEAD_INS = (0, 1, 4, 16)  # how many key frames earlier a seek aims, each time that it misses


class KeyIndex:
    """From the file's own table if it has one, or else from its packets, as far as is needed."""

    def __init__(self, path: Path, opener: Opener) -> None:
        self._path, self._opener = path, opener
        self._keys: list[Key] = []
        self._unseen: Generator[Key, None, None] | None = None
        self._lock = threading.Lock()

    def key_for(self, index: int, earlier: int = 0) -> Key | None:
        """The last key frame up to a frame, or one so many earlier. None: the file's start."""
        place = self._place(index) - earlier
        return self._keys[place] if place > 0 else None

    def key_from(self, index: int) -> Key | None:
        """The first key frame at or after a frame."""
        self._place(index)
        place = bisect_left(self._keys, index, key=lambda key: key.number)
        return self._keys[place] if place < len(self._keys) else None

    def seek(self, reader: PacketReader, key: Key) -> Iterator[Numbered] | None:
        """The packets from a key frame on. Seeks are rough, so the packet itself is checked."""
        place = self._place(key.number)
        for lead_in in LEAD_INS:
            if packets := reader.from_key(key, self._keys[max(place - lead_in, 0)]):
                return packets
        return None

    def _place(self, index: int) -> int:
        with self._lock:
            while not self._keys or self._keys[-1].number < index:
                # After an outage the search begins anew, and passes the keys that it has.
                unseen, self._unseen = self._unseen or self._search(), None
                key = next(unseen, None)
                self._unseen = unseen
                if key is None:
                    break
                # A seek goes by position, so a packet that an edit list uses again is no use.
                if not self._keys or key.position > self._keys[-1].position:
                    self._keys.append(key)
            return bisect_right(self._keys, index, key=lambda key: key.number) - 1

    def _search(self) -> Generator[Key, None, None]:
        with closing(PacketReader(self._path, self._opener)) as reader:
            yield from reader.listed_keys() or (
                Key.of(number, packet)
                for number, packet in reader.from_start()
                if packet is not None and packet.is_keyframe and packet.pos is not None
            )

    def close(self) -> None:
        if self._unseen:
            self._unseen.close()
