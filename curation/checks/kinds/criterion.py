"""The `criterion` check, and its standings. The gate asks the grader, in `gate/judges.py`."""

from collections.abc import Iterator, Mapping
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from curation.checks.attempt import Attempt, CannotCheck, Found
from curation.checks.base import Check, CheckType, FormField
from curation.model.label import LONGEST_CRITERION

ANSWERED_NO = "the grader answered no"

Standing = Literal[
    "proven",
    "no_grader",
    "no_failure",
    "unanswered",
    "passes_failure",
    "fails_reference",
    "fails_everything",
    "two_models",
]
WHY_ADVISORY: dict[Standing, str] = {
    "no_grader": "the set pins no grader",
    "no_failure": "the case has no logged failure to try the grader on",
    "unanswered": "the grader has given no verdict on the case's own replies",
    "passes_failure": "the grader passes the logged failure",
    "fails_reference": "the grader fails the good reply",
    "fails_everything": "the grader also fails a reply that plainly meets another criterion",
    "two_models": "different models answered under the grader's name",
}


def advisory_lines(counts: Mapping[str, int]) -> Iterator[str]:
    """Say how many criteria are advisory and why, given how many have each standing."""
    for standing, why in WHY_ADVISORY.items():
        if count := counts.get(standing):
            subject = "1 criterion is" if count == 1 else f"{count:,} criteria are"
            yield f"{subject} advisory, because {why}."


class Criterion(Check):
    """The set's grader finds that the output meets one plain sentence.

    Whether it counts is recorded in the release's manifest, so no case can claim it.
    """

    type: Literal["criterion"]
    value: Annotated[
        str,
        # A placeholder can be longer than the text that it replaces in a reviewer's sentence.
        Field(pattern=r"\S", max_length=4 * LONGEST_CRITERION),
        FormField("Criterion", "sentence"),
    ]

    types: ClassVar = {"criterion": CheckType("Meets this criterion", ANSWERED_NO)}
    report_got = "redacted"  # The grader's reason may quote the output.
    can_be_critical = False
    reads_reference = True

    @model_validator(mode="after")
    def _is_not_critical(self) -> Self:
        if self.critical:
            raise ValueError("a grader can be wrong, so a criterion cannot be critical")
        return self

    def evaluate(self, attempt: Attempt) -> Found:
        if not (attempt.output.text.strip() or attempt.output.tool_calls):
            return Found(False, "there is no output")  # A weak grader passes silence.
        if attempt.context.grader is None:
            raise CannotCheck("the grader was not asked")
        return attempt.context.grader(self, attempt.case, attempt.output)

    def describe(self) -> str:
        return f"Meets the criterion: {self.value}"
