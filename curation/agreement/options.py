"""A question's options, as the statistics use them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from curation.model.question_kinds.multi import Multi, chosen_in
from curation.model.question_kinds.number import Number
from curation.model.question_kinds.preference import Preference
from curation.model.rubric import Question

PASS, FAIL = "pass", "fail"


@dataclass(frozen=True)
class Options:
    """The answers that a question can have, and the side that each is on.

    No list holds every answer to a multi, number or text question. Such a question is `unlisted`,
    and its `values` are empty until `among` fills them with the answers that were given. Its
    `passing` is as the rubric has it, so only `side_of` tells which answers pass.
    """

    values: tuple[str, ...]
    ordered: bool = False
    passing: tuple[str, ...] = ()
    # Options such as "unsure", on which reviewers can differ, and which neither pass nor fail.
    doubts: tuple[str, ...] = ()
    unlisted: Question | None = field(default=None, hash=False)
    is_preference: bool = False

    @classmethod
    def of(cls, question: Question) -> Self:
        kind = question.kind_rules
        if question.options and not isinstance(kind, Multi):
            return cls(
                question.options,
                kind.ordered,
                question.passing,
                is_preference=isinstance(kind, Preference),
            )
        return cls((), isinstance(kind, Number), question.passing, unlisted=question)

    def among(self, answers: Iterable[str]) -> Self:
        """Take the `values` of an unlisted question from these answers. Numbers go by size."""
        if self.unlisted is None:
            return self
        given = sorted(each for each in {*self.values, *answers} if self.side_of(each))
        places = {option: at for at, option in enumerate(self.unlisted.options)}
        if self.ordered:
            given.sort(key=float)
        else:
            given.sort(key=lambda answer: [places[each] for each in chosen_in(answer)])
        return replace(self, values=tuple(given))

    @property
    def sides(self) -> tuple[str, ...]:
        """The classes of the confusion matrix: pass and fail, or the options if none passes."""
        return (PASS, FAIL) if self.passing else self.values

    def side_of(self, answer: str) -> str | None:
        """The class of an answer. None for a reserved answer, and for one in a person's words."""
        if question := self.unlisted:
            if not (question.kind_rules.comparable and question.is_answer(answer)):
                return None
        elif answer not in self.values or answer in self.doubts:
            return None
        if not self.passing:
            return answer
        passes = question.passes(answer) if question else answer in self.passing
        return PASS if passes else FAIL
