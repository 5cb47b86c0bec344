"""The `contains` and `not_contains` checks."""

import unicodedata
from typing import Annotated, Any, ClassVar, Literal

from curation.checks import javascript as js
from curation.checks.attempt import Attempt, CheckedCase, Found, excerpt
from curation.checks.base import CheckType, FormField, Text, TextCheck


class Contains(TextCheck):
    """The output holds this text, or does not."""

    type: Literal["contains", "not_contains"]
    value: Annotated[Text, FormField("Text")]
    ignore_case: bool = False

    types: ClassVar = {
        "contains": CheckType("Contains this text", "an output without that text", asks_for="text"),
        "not_contains": CheckType(
            "Does not contain this text",
            "an output with that text",
            cannot_export_to=("pydantic-evals",),
            forbids="text",
        ),
    }
    report_got = "rerun"

    def evaluate(self, attempt: Attempt) -> Found:
        wanted, texts = self._comparable(self.value), attempt.texts(self.field)
        for text in map(self._comparable, texts):
            if (place := text.find(wanted)) >= 0:
                return Found(self.type == "contains", excerpt(text[max(0, place - 40) :]))
        return Found(self.type == "not_contains", excerpt(texts[0]))

    def expectation(self) -> str:
        described = self.traits.title.replace("this text", f"“{self.value}”")
        return described + (", in any case" if self.ignore_case else "")

    def javascript(self, case: CheckedCase) -> str:
        text = "folded(text.normalize())" if self.ignore_case else "text.normalize()"
        return js.search(self, case, f"{text}.includes({js.literal(self._comparable(self.value))})")

    def expected_values(self) -> list[Any]:
        return [self.value]

    def forbidden_phrase(self) -> str | None:
        return self.value if self.type == "not_contains" else None

    def _comparable(self, text: str) -> str:
        composed = unicodedata.normalize("NFC", text)
        return composed.casefold() if self.ignore_case else composed
