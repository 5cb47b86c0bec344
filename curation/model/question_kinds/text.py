from collections.abc import Sequence
from typing import TYPE_CHECKING

from curation.model.question_kinds.base import QuestionKind
from curation.model.rubric_answers import CANNOT_TELL, NOT_APPLICABLE, NOTHING, SKIPPED

if TYPE_CHECKING:
    from curation.model.rubric import Question

# The answers that hold no words of the person who gave them.
WORDLESS = frozenset({NOTHING, NOT_APPLICABLE, CANNOT_TELL, SKIPPED})
# Stands for the words wherever answers are only counted, as in a `Vote`.
WRITTEN = "written"


class Text(QuestionKind):
    """A question that is answered in one's own words, or with `none`. No answer passes or fails."""

    name = "text"
    title = "Free text"
    comparable = False
    option_counts = range(1)

    def check(self, question: "Question") -> None:
        if question.passing:
            raise ValueError("a text question has no passing answers")
        super().check(question)

    def spelled(self, question: "Question", text: str) -> str | None:
        words = text.strip()
        return words if words and words not in WORDLESS - {NOTHING} else None

    def expected(self, question: "Question", reserved: Sequence[str]) -> str:
        return f"some text, or one of {', '.join((NOTHING, *reserved))}"

    def also_asked(self, question: "Question") -> list[object]:
        return [self.name]
