"""One decoder's way through a video. It passes on only pictures whose number is certain."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av

from capsight.frames.video.bitstreams import CHECKS, USUAL_CHECKS, begins_afresh
from capsight.frames.video.checks import Checks, check_value
from capsight.frames.video.decoding import PATIENCE, Decoded, Decoder
from capsight.frames.video.keys import KeyIndex
from capsight.frames.video.packets import DECODING, Key, Numbered, Opener, PacketReader

Place = tuple[int, int | None]


class Picture(NamedTuple):
    number: int
    frame: av.VideoFrame | None  # None if it is damaged
    check: int


class Cursor:
    """A number is certain if the picture has its check value, or if the cursor is counting.

    It counts from the start of the file, or from a landmark for as long as every known value
    agrees. With threads it never counts, since they report damage some packets too late.
    """

    def __init__(
        self, path: Path, opener: Opener, keys: KeyIndex, checks: Checks, threads: int | None
    ) -> None:
        self._path, self._opener, self._keys, self._checks = path, opener, keys, checks
        self._threads = threads
        self._reader: PacketReader | None = None
        self._decoded: Iterator[Decoded] = iter(())
        self._unbroken = self._counting = self._agreed = False
        self.next: int | None = None  # None if it has to be moved before it goes on
        self.ended_early: bool | None = None  # None until it has counted to the end
        # Key frames by number and position: the one that it began afresh from, and the latest.
        self.first_key: Place = (0, None)
        self.keys_passed: deque[Place] = deque(maxlen=2 * PATIENCE)

    def move_to(self, key: Key | None, afresh: bool = False) -> bool:
        """To a key frame, or else the start of the file. False if the key frame is not found, or
        if it has to begin `afresh` and does not.
        """
        self.next = self.ended_early = None
        if key is None:
            self.close()
        try:
            reader = self._reader or self._open()
            packets = self._keys.seek(reader, key) if key else reader.from_start()
        except BaseException:
            self.close()
            raise
        if packets is None:
            return False
        codec = reader.stream.codec_context
        if afresh:
            number, packet = next(packets)
            if packet is None or not begins_afresh(codec, packet):
                return False
            self.first_key, packets = (number, packet.pos), chain([(number, packet)], packets)
        codec.flush_buffers()
        self.keys_passed.clear()
        self._decoded = Decoder(codec).pictures(map(self._noted, packets))
        self._unbroken = self._counting = key is None and not self._threads
        self._agreed = False
        self.next = key.number if key else 0
        return True

    def pictures(self, wanted: int) -> Iterator[Picture]:
        """It stops at the first picture that is uncertain or missing, from `wanted` on."""
        while (picture := self._step()) is not None:
            if picture.number <= wanted and self._is_certain(picture):
                wanted = max(wanted, picture.number + 1)
                yield picture
            elif picture.number >= wanted:
                self.next = None
                return
        if self._counting and self._reader:
            self.ended_early = self._reader.ended_early

    def unverified(self) -> Iterator[Picture]:
        """Every picture from here on, for a caller who has another way to trust them."""
        yield from iter(self._step, None)
        self.ended_early = bool(self._reader and self._reader.ended_early)

    def _noted(self, numbered: Numbered) -> Numbered:
        number, packet = numbered
        if packet is not None and packet.is_keyframe:
            self.keys_passed.append((number, packet.pos))
        return numbered

    def _step(self) -> Picture | None:
        self.next = None
        try:
            number, frame = next(self._decoded)
        except StopIteration:
            return None
        except BaseException:  # FFmpeg remembers a read that failed as the end of the file.
            self.close()
            raise
        self.next = number + 1
        return Picture(number, frame, 0 if frame is None else check_value(frame))

    def _is_certain(self, picture: Picture) -> bool:
        expected = self._checks[picture.number]
        agrees = expected != 0 and expected == picture.check
        # An unbroken read outranks a stored value: some decoders round by the processor.
        if self._unbroken or (self._counting and not expected):
            self._checks[picture.number] = picture.check
        elif not agrees:
            self._counting = False
        elif self._agreed and not self._counting and not self._threads:
            self._counting = self._checks.is_landmark(picture.number)
        self._agreed = agrees
        return agrees or self._counting

    def _open(self) -> PacketReader:
        self._reader = PacketReader(self._path, self._opener)
        codec = self._reader.stream.codec_context
        codec.options = {**DECODING, "err_detect": CHECKS.get(codec.name, USUAL_CHECKS)}
        codec.thread_type, codec.thread_count = "FRAME", self._threads or 1
        return self._reader

    def close(self) -> None:
        self._decoded, self.next = iter(()), None
        if self._reader:
            self._reader.close()
            self._reader = None
