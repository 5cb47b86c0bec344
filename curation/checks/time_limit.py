"""The time that one check may take, since a pattern or a schema can run for ever."""

import time

import regex

from curation.checks.attempt import CannotCheck
from curation.model.checks import usable_pattern

SECONDS_FOR_A_CHECK = 2.0


class TimeLimit:
    """It counts CPU time, so that a busy machine turns no pass into an error."""

    def __init__(self) -> None:
        self._end = time.thread_time() + SECONDS_FOR_A_CHECK

    def seconds_left(self) -> float:
        if (left := self._end - time.thread_time()) <= 0:
            raise self._overrun()
        return left

    def search(self, pattern: str, text: str, *, ignore_case: bool = False) -> int | None:
        """Where the first match starts."""
        flags = regex.IGNORECASE if ignore_case else 0
        try:
            found = regex.search(usable_pattern(pattern), text, flags, timeout=self.seconds_left())
        except TimeoutError:
            raise self._overrun() from None
        except ValueError as fault:
            raise CannotCheck(str(fault)) from None
        return found.start() if found else None

    def _overrun(self) -> CannotCheck:
        return CannotCheck(f"it ran for over {SECONDS_FOR_A_CHECK:g} s; simplify its pattern")
