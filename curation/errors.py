"""Errors that a user can fix. Each message says what to do next, and quotes no log text."""


class GoldsiftError(Exception):
    """The base of every error that Goldsift raises on purpose.

    The message suits the app too, so it names no command, option or setting on the server. The
    `hint` may. The commands print it after the message, and so does a traceback.
    """

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint
        if hint:
            self.add_note(hint)

    @property
    def with_hint(self) -> str:
        return f"{self} {self.hint}".rstrip()


class BadInput(GoldsiftError):
    """A file, option or value cannot be used as it is."""


class NotFound(GoldsiftError):
    """Something was named that does not exist."""


class NotAllowed(GoldsiftError):
    """The acting person may not do this."""


class Conflict(GoldsiftError):
    """The request clashes with what is stored."""


class RedactionFailed(GoldsiftError):
    """One text could not be redacted, so it must not be stored."""


class Unavailable(GoldsiftError):
    """Something outside the workspace is missing or down, such as the NER model or a judge."""


class NotSignedIn(NotAllowed):
    """Nobody has shown who they are."""


class TooOften(NotAllowed):
    """A limit on attempts has been reached, for the next `seconds`."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds
