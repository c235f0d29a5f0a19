"""Triage imports nothing else of Moot, so it has its own error type."""


class TriageError(ValueError):
    """What was asked for cannot be done as given, and nothing was changed. `code` is stable, for programs."""

    def __init__(self, message: str, *, code: str = "bad_input") -> None:
        super().__init__(message)
        self.message = message
        self.code = code
