"""The callback by which long work reports its progress to the terminal or the app."""

from collections.abc import Callable

# The stage's name, how much is done, and how much there is, if that is known.
ReportProgress = Callable[[str, int, int | None], None]


def unreported(stage: str, done: int, total: int | None) -> None:
    """Ignore progress."""
