"""What the statistics need to know of a question."""

from dataclasses import dataclass
from typing import Self

from curation.model.rubric import Question

PASS, FAIL = "pass", "fail"


@dataclass(frozen=True)
class Options:
    values: tuple[str, ...]
    ordered: bool = False
    passing: tuple[str, ...] = ()
    # Options such as "unsure", on which reviewers can differ, and which neither pass nor fail.
    doubts: tuple[str, ...] = ()

    @classmethod
    def of(cls, question: Question) -> Self:
        return cls(question.options, question.kind_rules.ordered, question.passing)

    @property
    def sides(self) -> tuple[str, ...]:
        """What a judge and people are compared on: pass and fail, where some options pass."""
        return (PASS, FAIL) if self.passing else self.values

    def side_of(self, answer: str) -> str | None:
        """None for a reserved answer, which is neither a pass nor a fail."""
        if answer not in self.values or answer in self.doubts:
            return None
        if not self.passing:
            return answer
        return PASS if answer in self.passing else FAIL
