"""How large an input may be. The limits lie well above real use."""

from capsight.errors import InputError

MAX_SIDE = 8192
MAX_PIXELS = 4096 * 2304  # a 4K screen recording fits; a capsule's frame is under 1000 x 1000
MAX_FRAMES = 2_000_000  # a study has about 100,000


class PastLimit(InputError):
    """An input that is too large, as opposed to damaged."""


def check_frame_size(place: object, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise PastLimit(
            f"{place}: a frame of {width:,} x {height:,} pixels is past the limit of "
            f"{MAX_PIXELS:,} pixels, and {MAX_SIDE:,} a side. Export it at the capsule's own size."
        )


def check_frame_count(place: object, count: int) -> None:
    if count > MAX_FRAMES:
        raise PastLimit(
            f"{place}: it holds more than the limit of {MAX_FRAMES:,} frames. "
            "Scan one study at a time."
        )
