"""The errors that users are meant to see."""

from EntropyRadiomicsSlicer.wording import forConsole


class UserError(RuntimeError):
    """The work was not done. The message names the cause and the way out, and options by the logic's keywords."""

    def __init__(self, message: str) -> None:
        super().__init__(forConsole(message))
        self.asWritten = message


class WouldReplace(UserError):
    """The work would replace these `paths`, which are not earlier outputs of its kind. `overwrite=True` allows it."""

    def __init__(self, message: str, paths: list[str]) -> None:
        super().__init__(message)
        self.paths = paths


class Cancelled(UserError):
    """The work was stopped by Cancel, or by closing the scene or the application."""


def asWritten(error: Exception | None) -> str:
    """The message from which a panel makes its own."""
    return error.asWritten if isinstance(error, UserError) else str(error or "")
