"""The error for a user's mistake."""


class InputError(ValueError):
    """A wrong call or unusable input. The message names the place, the cause and the way out."""
