"""What can go wrong."""


class Error(Exception):
    """Its message names the cause and the fix. `status` is the HTTP status, if the server answered."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ConflictError(Error):
    """Nothing was stored, because it would have overwritten a decision that this client has not seen."""


class MisfitWarning(UserWarning):
    """Converted values break their target's type or enumeration, or rows were left out."""
