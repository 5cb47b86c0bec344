import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from curation.model.question_kinds.base import QuestionKind

if TYPE_CHECKING:
    from curation.model.rubric import Question

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,3})?", re.ASCII | re.IGNORECASE)
# This is a thousand in some countries, and one in others.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
# A float holds every number of this many digits.
_DIGITS = 15


class Number(QuestionKind):
    """A question that is answered with a number, which `minimum` and `maximum` may bound.

    `passing` is the lowest and the highest number that passes, and either may be infinite.
    """

    name = "number"
    title = "Number"
    option_counts = range(1)

    def check(self, question: "Question") -> None:
        low, high = bounds_of(question)
        if low >= high:
            raise ValueError("the minimum must be below the maximum")
        if not question.passing:
            return
        try:
            lowest, highest = passing_range(question)
        except ValueError:
            raise ValueError("passing is the lowest and the highest number that passes") from None
        if max(low, lowest) > min(high, highest):
            raise ValueError("no number passes; give the lowest first, and then the highest")

    def spelled(self, question: "Question", text: str) -> str | None:
        value, (low, high) = number_in(text), bounds_of(question)
        return number_text(value) if value is not None and low <= value <= high else None

    def expected(self, question: "Question", reserved: Sequence[str]) -> str:
        number = f"a number {describe_range(*bounds_of(question))}".strip()
        return f"{number}, with no mark between thousands, or one of {', '.join(reserved)}"

    def passes(self, question: "Question", answer: str) -> bool:
        lowest, highest = passing_range(question)
        return lowest <= float(answer) <= highest

    def describe_passing(self, question: "Question") -> str:
        return f"a number {describe_range(*passing_range(question))}".strip()

    def also_asked(self, question: "Question") -> list[object]:
        return [self.name, question.minimum, question.maximum]


def number_in(text: str) -> float | None:
    """Read a number as people type it, with a decimal point or comma."""
    typed = unicodedata.normalize("NFKC", text).strip().replace("\u2212", "-")
    if not _NUMBER.fullmatch(typed) or _AMBIGUOUS.fullmatch(typed):
        return None
    value = float(typed.replace(",", "."))
    return value if abs(value) < 10**_DIGITS else None


def bounds_of(question: "Question") -> tuple[float, float]:
    low, high = question.minimum, question.maximum
    return -math.inf if low is None else low, math.inf if high is None else high


def passing_range(question: "Question") -> tuple[float, float]:
    lowest, highest = map(float, question.passing)
    if math.isnan(lowest) or math.isnan(highest):
        raise ValueError("not a number")
    return lowest, highest


def number_text(value: float) -> str:
    """Write a number in one way, so that `3`, `3.0` and `+03` are the same answer."""
    return f"{Decimal(f'{round(value, _DIGITS) + 0.0:.{_DIGITS}g}'):f}"


def describe_range(low: float, high: float) -> str:
    if math.isinf(low):
        return "" if math.isinf(high) else f"of at most {number_text(high)}"
    if math.isinf(high):
        return f"of at least {number_text(low)}"
    return f"from {number_text(low)} to {number_text(high)}"
