"""The one error that users are meant to see."""


class InputError(ValueError):
    """The input was refused. The message names the cause and the way out, and is shown without a traceback."""
