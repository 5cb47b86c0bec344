"""The `judge` check. The gate runs the judge itself, in `gate/judges.py`."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from curation.checks.attempt import Attempt, CannotCheck, Found
from curation.checks.base import ALL_TOOLS, Check, CheckType, FormField, Text


class JudgeCheck(Check):
    """One version of a judge passes the output. The release's manifest holds its definition."""

    type: Literal["judge"]
    judge: Annotated[Text, FormField("The judge's name", clears="version")]
    version: str = Field(default="", description="The judge's digest. Proposing fills it in.")

    types: ClassVar = {"judge": CheckType("Passes this judge", cannot_export_to=ALL_TOOLS)}
    report_got = "as_is"  # The result is one of the judge's options, never text from the output.
    can_be_critical = False

    @model_validator(mode="after")
    def _is_not_critical(self) -> Self:
        if self.critical:
            raise ValueError("a judge can be wrong, so its check cannot be critical")
        return self

    def evaluate(self, attempt: Attempt) -> Found:
        if attempt.context.judge is None:
            raise CannotCheck("the judge was not run")
        return attempt.context.judge(self, attempt.case, attempt.output)

    def describe(self) -> str:
        return f"Passes the judge {self.judge}"

    def score_name(self) -> str:
        return f"judge {self.judge}"
