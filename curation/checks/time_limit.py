"""The time limit of one check. Without it, a pattern or a schema could run for ever."""

import math
import re
import time
from functools import lru_cache

from curation.checks.attempt import CannotCheck

SECONDS_FOR_A_CHECK = 2.0
_MAX_REPEATS = 100_000


@lru_cache(maxsize=256)
def usable_pattern(pattern: str) -> str:
    import regex

    if _fewest_repeats(pattern) > _MAX_REPEATS:
        raise ValueError(f"this pattern asks for over {_MAX_REPEATS:,} repeats")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        position = getattr(error, "pos", None)
        place = "" if position is None else f" (see character {position + 1})"
        raise ValueError(f"this is not a valid regular expression{place}") from None
    return pattern


def _fewest_repeats(pattern: str) -> int:
    """The repeats that compiling would unroll if all groups nest. Compiling has no time limit."""
    counts = re.findall(r"(\)?)(?<!\\)\{(\d{1,12})", pattern)
    of_groups = (max(1, int(count)) for group, count in counts if group)
    return math.prod(of_groups) * max([1, *(int(count) for group, count in counts if not group)])


class TimeLimit:
    """A limit on CPU time, not clock time, so that a busy machine does not cause errors."""

    def __init__(self) -> None:
        self._end = time.thread_time() + SECONDS_FOR_A_CHECK

    def seconds_left(self) -> float:
        if (left := self._end - time.thread_time()) <= 0:
            raise self._overrun()
        return left

    def search(self, pattern: str, text: str, *, ignore_case: bool = False) -> int | None:
        """The position of the first match, or None."""
        import regex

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
