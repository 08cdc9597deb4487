"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message names the file or key, the cause and the remedy."""
