"""The `regex` and `not_regex` checks."""

from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator

from curation.checks import javascript as js
from curation.checks.attempt import Attempt, CheckedCase, Found, excerpt
from curation.checks.base import CheckType, FormField, Text, TextCheck
from curation.checks.javascript import in_javascript
from curation.checks.time_limit import TimeLimit, usable_pattern


class Regex(TextCheck):
    """A Python regular expression matches somewhere in the output, or nowhere."""

    type: Literal["regex", "not_regex"]
    value: Annotated[Text, AfterValidator(usable_pattern), FormField("Regular expression")]
    ignore_case: bool = False

    types: ClassVar = {
        "regex": CheckType(
            "Matches this pattern",
            "an output with no match",
            cannot_export_to=("pydantic-evals",),
            asks_for="text",
        ),
        "not_regex": CheckType(
            "Does not match this pattern",
            "an output with a match",
            cannot_export_to=("pydantic-evals",),
            forbids="text",
        ),
    }
    report_got = "rerun"
    value_is_pattern = True

    def evaluate(self, attempt: Attempt) -> Found:
        texts, limit = attempt.texts(self.field), TimeLimit()
        for text in texts:
            if (place := limit.search(self.value, text, ignore_case=self.ignore_case)) is not None:
                return Found(self.type == "regex", excerpt(text[place:]))
        return Found(self.type == "not_regex", excerpt(texts[0]))

    def expectation(self) -> str:
        described = self.traits.title.replace("this pattern", f"“{self.value}”")
        return described + (", in any case" if self.ignore_case else "")

    def javascript(self, case: CheckedCase) -> str | None:
        if not (pattern := in_javascript(self.value)):
            return None
        source = js.literal(pattern.source)
        flags = "iu" if self.ignore_case or pattern.ignore_case else "u"
        return js.search(self, case, f"new RegExp({source}, '{flags}').test(text)")
