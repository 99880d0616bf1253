"""The errors that users are meant to see."""


class UserError(RuntimeError):
    """The work was not done. The message names the cause and the way out."""


class Cancelled(UserError):
    """The work was stopped by Cancel, or by closing the scene."""
