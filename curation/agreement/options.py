"""A question's options, as the statistics use them."""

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
        """The classes of the confusion matrix: pass and fail, or the options if none passes."""
        return (PASS, FAIL) if self.passing else self.values

    def side_of(self, answer: str) -> str | None:
        """The class of an answer. None for a reserved answer, which neither passes nor fails."""
        if answer not in self.values or answer in self.doubts:
            return None
        if not self.passing:
            return answer
        return PASS if answer in self.passing else FAIL
