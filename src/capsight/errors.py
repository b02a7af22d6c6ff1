"""The error for a user's mistake."""

from collections.abc import Sequence

NO_RUNTIME = (
    "This computer lacks Microsoft's Visual C++ runtime, which capsight needs. Install it from "
    "https://aka.ms/vs/17/release/vc_redist.x64.exe, and start capsight again."
)
IN_USE = (5, 32)  # Windows' codes for a denied access and a sharing violation


class InputError(ValueError):
    """A wrong call or unusable input. The message names the place, the cause and the way out."""


def explain(error: Exception) -> str:
    """One line for a person."""
    if "DLL load failed" in str(error) or "llvmlite.dll" in str(error):
        return NO_RUNTIME
    if getattr(error, "winerror", None) in IN_USE and isinstance(error, OSError):
        return f"{error.filename2 or error.filename} is read-only, or open in another program."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    known = isinstance(error, InputError | OSError)
    return str(error) if known else f"{type(error).__name__}: {error}"


def some(names: Sequence[str], listed: int = 5) -> str:
    """The first few, for a message."""
    rest = len(names) - listed
    return ", ".join(names[:listed]) + f" and {rest:,} more" * (rest > 0)
