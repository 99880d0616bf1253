"""The errors and the warnings that users are meant to see."""


class InputError(ValueError):
    """The input was refused. The message names the cause and the way out, and is shown without a traceback."""


def explained(error: BaseException) -> str:
    """An error's message, with the notes that were added on its way up."""
    return "\n".join([str(error), *getattr(error, "__notes__", ())])


class ResultWarning(UserWarning):
    """A result was returned, but a case failed or a value deserves a second look."""


class PatientDataWarning(ResultWarning):
    """A model that holds patient data was saved or loaded."""


class WouldReplaceError(InputError):
    """Outputs would replace these `paths`, which the product did not write as such. `overwrite=True` allows it."""

    def __init__(self, message: str, paths: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.paths = paths
