"""What the rest of the product may ask of a question's kind."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar

from curation.model.rubric_answers import answer_key

if TYPE_CHECKING:
    from curation.model.rubric import Question


class QuestionKind:
    """A kind of question. The defaults describe one whose answer is one of its options."""

    # The value of `kind` in a rubric file, and the kind's name in the rubric form.
    name: ClassVar[str]
    title: ClassVar[str]
    # Whether the options run from worst to best, so that a near miss is a smaller disagreement.
    ordered: ClassVar[bool] = False
    # Whether two people can give the same answer, so that answers are compared and resolved.
    comparable: ClassVar[bool] = True
    # How many options a question may have. The review card has a digit key for each.
    option_counts: ClassVar[range] = range(2, 10)
    # The options and the passing ones, for a kind whose options the rubric's author does not write.
    fixed_options: ClassVar[tuple[str, ...]] = ()
    default_passing: ClassVar[tuple[str, ...]] = ()
    # The headings above the options, in the rubric form and in a judge's prompt.
    form_heading: ClassVar[str] = "Options"
    judge_heading: ClassVar[str] = "The answers"

    @property
    def takes_options(self) -> bool:
        """Whether the rubric's author writes the options."""
        return not self.fixed_options and self.option_counts[-1] > 0

    def check(self, question: "Question") -> None:
        """Raise `ValueError` if the question breaks a rule of this kind."""
        if question.minimum is not None or question.maximum is not None:
            raise ValueError('minimum and maximum need kind = "number"')
        question.refuse_unknown_options(question.passing)

    def spelled(self, question: "Question", text: str) -> str | None:
        """The stored form of the answer that `text` spells. Reserved answers are not among them."""
        key = answer_key(text)
        return next((each for each in question.options if answer_key(each) == key), None)

    def listed_answers(self, question: "Question") -> Sequence[str]:
        """Every answer that is made of options, in an order that their spelling does not change."""
        return question.options

    def expected(self, question: "Question", reserved: Sequence[str]) -> str:
        """What an answer must be, with the reserved answers that may stand for one."""
        return f"one of {', '.join((*question.options, *reserved))}"

    def passes(self, question: "Question", answer: str) -> bool:
        """Whether an answer passes, given that it is one and that the question can be passed."""
        return answer in question.passing

    def describe_passing(self, question: "Question") -> str:
        """The passing answers, to end the sentence "It passes with"."""
        return " or ".join(question.passing)

    def also_asked(self, question: "Question") -> list[object]:
        """What a question's digest covers besides its wording and options."""
        return []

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
