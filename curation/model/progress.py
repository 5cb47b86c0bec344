"""How long work tells the terminal or the app where it stands."""

from collections.abc import Callable

# The stage's name, how much is done, and how much there is, if that is known.
ReportProgress = Callable[[str, int, int | None], None]


def unreported(stage: str, done: int, total: int | None) -> None:
    """For callers that show no progress."""
