from typing import TYPE_CHECKING

from curation.model.question_kinds.base import QuestionKind

if TYPE_CHECKING:
    from curation.model.rubric import Question


class YesNo(QuestionKind):
    """A question that is answered with yes or no. Yes passes, unless the rubric says otherwise."""

    name = "yes_no"
    title = "Yes or no"
    fixed_options = ("yes", "no")
    default_passing = ("yes",)

    def check(self, question: "Question") -> None:
        if question.options != self.fixed_options:
            raise ValueError('other options than yes and no need kind = "choice" or "scale"')
        super().check(question)

    def answer_for(self, returned: object) -> str | None:
        return ("yes" if returned else "no") if isinstance(returned, bool) else None
