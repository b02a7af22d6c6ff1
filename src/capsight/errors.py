"""The error for a user's mistake."""


class InputError(ValueError):
    """A wrong call or unusable input. The message names the place, the cause and the way out."""


def explain(error: Exception) -> str:
    """One line for a person."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    known = isinstance(error, InputError | OSError)
    return str(error) if known else f"{type(error).__name__}: {error}"
