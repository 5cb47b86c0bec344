"""What the rest of the product may ask of a question's kind."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from curation.model.rubric import Question


class QuestionKind:
    """A kind of question. The defaults describe one that has unordered options."""

    # The value of `kind` in a rubric file, and the kind's name in the rubric form.
    name: ClassVar[str]
    title: ClassVar[str]
    # Whether the options run from worst to best, so that a near miss is a smaller disagreement.
    ordered: ClassVar[bool] = False
    # How many options a question may have. The review card has a digit key for each.
    option_counts: ClassVar[range] = range(2, 10)
    # The options and the passing ones, for a kind whose options the rubric's author does not write.
    fixed_options: ClassVar[tuple[str, ...]] = ()
    default_passing: ClassVar[tuple[str, ...]] = ()
    # The headings above the options, in the rubric form and in a judge's prompt.
    form_heading: ClassVar[str] = "Options"
    judge_heading: ClassVar[str] = "The answers"

    def check(self, question: "Question") -> None:
        """Raise `ValueError` if the question breaks a rule of this kind."""

    def lines_for_judge(self, question: "Question") -> Iterator[str]:
        """List the possible answers for a judge's prompt. Rewording this changes its verdicts."""
        yield f"{self.judge_heading}:"
        for option in question.options:
            label = question.option_labels.get(option)
            yield f"- {option}: {label}" if label else f"- {option}"
            yield from (f"  For example: {e.text}" for e in question.examples if e.answer == option)

    def answer_for(self, returned: object) -> str | None:
        """Return the option that a Python judge's value stands for, if this kind has a shortcut."""
        return None
