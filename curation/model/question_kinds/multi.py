from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from curation.model.question_kinds.base import QuestionKind
from curation.model.rubric_answers import NOTHING, answer_key

if TYPE_CHECKING:
    from curation.model.rubric import Question

SEPARATOR = ";"


class Multi(QuestionKind):
    """A question that is answered with any number of its options.

    An answer lists them in the rubric's order, as in `late;rude`, or is `none`. It passes if every
    chosen option passes. So with `passing = ["none"]`, choosing anything is a fail.
    """

    name = "multi"
    title = "Several choices"
    judge_heading = "The options, of which any number may apply"

    def check(self, question: "Question") -> None:
        if any(SEPARATOR in each or answer_key(each) == NOTHING for each in question.options):
            raise ValueError(
                f"an option cannot hold '{SEPARATOR}' or be '{NOTHING}', which is the answer "
                "when no option is chosen"
            )
        chosen = tuple(each for each in question.passing if each != NOTHING)
        super().check(question.model_copy(update={"passing": chosen}))

    def spelled(self, question: "Question", text: str) -> str | None:
        if answer_key(text) == NOTHING:
            return NOTHING
        named = {answer_key(each) for each in text.split(SEPARATOR)} - {""}
        chosen = [each for each in question.options if answer_key(each) in named]
        return SEPARATOR.join(chosen) if named and len(chosen) == len(named) else None

    def listed_answers(self, question: "Question") -> Sequence[str]:
        sizes = range(1, len(question.options) + 1)
        return [SEPARATOR.join(x) for size in sizes for x in combinations(question.options, size)]

    def expected(self, question: "Question", reserved: Sequence[str]) -> str:
        return (
            f"some of {', '.join(question.options)} with '{SEPARATOR}' between them, "
            f"or one of {', '.join((NOTHING, *reserved))}"
        )

    def passes(self, question: "Question", answer: str) -> bool:
        return set(chosen_in(answer)) <= set(question.passing)

    def describe_passing(self, question: "Question") -> str:
        harmless = " or ".join(each for each in question.passing if each != NOTHING)
        return f"no choice other than {harmless}" if harmless else "nothing chosen"

    def also_asked(self, question: "Question") -> list[object]:
        return [self.name]


def chosen_in(answer: str) -> tuple[str, ...]:
    """The options in a stored answer that is not a reserved one."""
    return () if answer == NOTHING else tuple(answer.split(SEPARATOR))
