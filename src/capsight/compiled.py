"""The one way in which loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile with Numba: serial, free of the GIL, and cached where a folder is writable."""
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # A read-only installation with no home folder has nowhere to cache.
        return numba.njit(function, **options)
