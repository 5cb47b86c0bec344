"""The `refusal` and `no_refusal` checks."""

from typing import ClassVar, Literal

from curation.checks.attempt import Attempt, Found, excerpt
from curation.checks.base import ALL_TOOLS, CheckType, TextCheck
from curation.checks.refusal import refusal_reason


class Refusal(TextCheck):
    """The output declines the request, or does not."""

    type: Literal["refusal", "no_refusal"]

    types: ClassVar = {
        "refusal": CheckType("Refuses", "no refusal", cannot_export_to=ALL_TOOLS),
        "no_refusal": CheckType("Does not refuse", "a refusal", cannot_export_to=ALL_TOOLS),
    }
    report_got = "rerun"

    def evaluate(self, attempt: Attempt) -> Found:
        texts = attempt.texts(self.field)
        refused = any(refusal_reason(text) for text in texts)
        return Found(refused == (self.type == "refusal"), excerpt(texts[0]))
