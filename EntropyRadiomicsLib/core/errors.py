"""The error and the warning that users are meant to see."""


class InputError(ValueError):
    """The input was refused. The message names the cause and the way out, and is shown without a traceback."""


class ResultWarning(UserWarning):
    """A result was returned, but a case failed or a value deserves a second look."""
