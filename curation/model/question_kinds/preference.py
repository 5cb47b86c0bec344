from typing import TYPE_CHECKING

from curation.model.question_kinds.base import QuestionKind

if TYPE_CHECKING:
    from curation.model.rubric import Question

TIE = "tie"


class Preference(QuestionKind):
    """A question about which side of a comparison is better. Neither answer is a pass."""

    name = "preference"
    title = "Which of two replies"
    fixed_options = ("a", "b", TIE)

    def check(self, question: "Question") -> None:
        if question.options != self.fixed_options or question.passing:
            raise ValueError("a preference is answered with a, b or tie, and none of them passes")
        if question.option_labels or any(each.answer != TIE for each in question.examples):
            raise ValueError(
                "nobody is told which reply is a, so a preference has no option labels, and "
                "examples only of a tie; put the rest in its guidance"
            )
        super().check(question)

    def also_asked(self, question: "Question") -> list[object]:
        return [self.name]
