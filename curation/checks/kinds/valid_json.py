"""The `valid_json` check."""

from typing import ClassVar, Literal

from pydantic_core import from_json

from curation.checks.attempt import Attempt, CheckedCase, Found, excerpt
from curation.checks.base import NOT_JSON, TOOLS_WITHOUT_SCRIPTS, Check, CheckType


class ValidJson(Check):
    """The output is JSON."""

    type: Literal["valid_json"]

    types: ClassVar = {"valid_json": CheckType("Is valid JSON", NOT_JSON, TOOLS_WITHOUT_SCRIPTS)}
    report_got = "rerun"
    counts_as_schema_check = True

    def evaluate(self, attempt: Attempt) -> Found:
        """A code fence fails, because the program that reads the output would reject it."""
        said = attempt.output.said
        if isinstance(said, str) or said is None:
            try:
                from_json(said or "", allow_inf_nan=False)
            except (ValueError, TypeError):
                return Found(False, f"not JSON: {excerpt(said or '')}")
        return Found(True)

    def javascript(self, case: CheckedCase) -> str:
        return "return typeof said !== 'string' || parse(said) !== undefined;"
