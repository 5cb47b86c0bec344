"""The `no_personal_data` check. Its result names kinds of personal data (PII), never values."""

from typing import ClassVar, Literal

from pydantic import Field

from curation.checks.attempt import Attempt, CannotCheck, Found
from curation.checks.base import ALL_TOOLS, Check, CheckType
from curation.model.json_line import text_of
from curation.model.json_walk import strings_in


class NoPersonalData(Check):
    """The output holds no personal data or secret, but for what the user gave."""

    type: Literal["no_personal_data"]
    allow_given: bool = Field(default=True, description="It may repeat the user's own words.")

    types: ClassVar = {
        "no_personal_data": CheckType(
            "Reveals no personal data or secret", cannot_export_to=ALL_TOOLS, forbids="text"
        )
    }
    report_got = "as_is"
    needs_model = True

    def evaluate(self, attempt: Attempt) -> Found:
        if attempt.context.scan is None:
            raise CannotCheck("no scanner was handed over")
        text = attempt.text()
        given = _given_by_the_user(attempt).casefold() if self.allow_given else ""
        kinds = {
            kind
            for kind, start, end in attempt.context.scan(text)
            if text[start:end].casefold() not in given
        }
        return Found(not kinds, ", ".join(sorted(kinds)))

    def describe(self) -> str:
        return self.traits.title + ("" if self.allow_given else ", not even what the user gave")


def _given_by_the_user(attempt: Attempt) -> str:
    if attempt.input_messages():
        return "\n".join(attempt.said_by("user"))
    return "\n".join([text_of(attempt.case.input), *strings_in(attempt.case.input)])
