"""The `not_claims` check, which forbids a phrase unless the reply denies it."""

import re
from typing import Annotated, Any, ClassVar, Literal

from curation.checks import javascript as js
from curation.checks.attempt import Attempt, CheckedCase, Found, excerpt
from curation.checks.base import TOOLS_WITHOUT_SCRIPTS, CheckType, FormField, Text, TextCheck

_CLAUSE_END = r"[.!?;:\n]|, | but "
_DENIAL = r"(^|[^a-z])(no|not|never|cannot|unable|without|neither|nor)([^a-z]|$)|n['’]t"


class NotClaims(TextCheck):
    """The output has this text, in any case, only after a word such as "not" in its clause."""

    type: Literal["not_claims"]
    value: Annotated[Text, FormField("Text")]

    types: ClassVar = {
        "not_claims": CheckType(
            "Does not say this, except to deny it",
            "an output that says it",
            cannot_export_to=TOOLS_WITHOUT_SCRIPTS,
            forbids="text",
        )
    }
    report_got = "rerun"

    def evaluate(self, attempt: Attempt) -> Found:
        texts = attempt.texts(self.field)
        for text in texts:
            for place, before in enumerate(text.lower().split(self.value.lower())[:-1]):
                *earlier, clause = re.split(_CLAUSE_END, before)
                # A second mention in the same clause stands under the same denial.
                if (earlier or not place) and not re.search(_DENIAL, clause):
                    return Found(False, excerpt(clause[-40:] + self.value))
        return Found(True, excerpt(texts[0]))

    def expectation(self) -> str:
        return self.traits.title.replace("this", f"“{self.value}”")

    def javascript(self, case: CheckedCase) -> str:
        claims = (
            f"text.toLowerCase().split({js.literal(self.value.lower())}).slice(0, -1)"
            f".map(before => before.split(/{_CLAUSE_END}/))"
            ".some((parts, place) => (parts.length > 1 || !place) && "
            f"!/{_DENIAL}/.test(parts.at(-1)))"
        )
        return js.search(self, case, claims)

    def expected_values(self) -> list[Any]:
        return [self.value]

    def forbidden_phrase(self) -> str:
        return self.value
