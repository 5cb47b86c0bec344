"""The `fields` check."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue

from curation.checks import javascript as js
from curation.checks.attempt import Attempt, CheckedCase, Found
from curation.checks.base import Check, CheckType, FormField
from curation.checks.differences import (
    MAX_DIFFERENCES,
    ReleaseValues,
    describe_fields,
    differences,
)


class Fields(Check):
    """A JSON output has these fields with these values. A case's `expect` is one of these."""

    type: Literal["fields"]
    value: Annotated[dict[str, JsonValue], FormField("Fields and their values", "object")] = Field(
        min_length=1
    )

    types: ClassVar = {
        "fields": CheckType(
            "Has these JSON fields", cannot_export_to=("deepeval",), asks_for="fields"
        )
    }
    report_got = "rerun"
    needs_json = True

    def evaluate(self, attempt: Attempt) -> Found:
        found = list(differences(self.value, attempt.required_json()))
        return Found(not found, "; ".join(found[:MAX_DIFFERENCES]))

    def describe(self) -> str:
        return describe_fields(self.value, "Has ")

    def javascript(self, case: CheckedCase) -> str:
        return f"return fits(jsonIn(said), {js.literal(self.value)});"

    def summarize_failure(self, got: str, attempt: Attempt, known: ReleaseValues) -> str:
        return known.differences(self.value, attempt.json)

    def expected_values(self) -> list[Any]:
        return [self.value]

    def json_paths(self) -> list[str]:
        return list(self.value)
