"""The `max_steps`, `max_latency_ms`, `max_tokens` and `max_cost_usd` checks."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from curation.checks import javascript as js
from curation.checks.attempt import Attempt, CannotCheck, CheckedCase, Found
from curation.checks.base import TOOLS_WITHOUT_SCRIPTS, Check, CheckType, FormField
from curation.model.output import Output


class Ceiling(Check):
    """The attempt took at most this many steps, milliseconds, tokens or US dollars."""

    type: Literal["max_steps", "max_latency_ms", "max_tokens", "max_cost_usd"]
    value: Annotated[int | float, Field(ge=0), FormField("At most", "number")]

    types: ClassVar = {
        "max_steps": CheckType(
            "Takes at most this many steps", cannot_export_to=TOOLS_WITHOUT_SCRIPTS
        ),
        "max_latency_ms": CheckType(
            "Takes at most this many milliseconds", cannot_export_to=("deepeval",)
        ),
        "max_tokens": CheckType(
            "Uses at most this many tokens", cannot_export_to=("behavtest", *TOOLS_WITHOUT_SCRIPTS)
        ),
        "max_cost_usd": CheckType(
            "Costs at most this many US dollars", cannot_export_to=TOOLS_WITHOUT_SCRIPTS
        ),
    }
    report_got = "as_is"

    def evaluate(self, attempt: Attempt) -> Found:
        output, measure = attempt.output, self.type.removeprefix("max_")
        amount = getattr(output, measure)
        if measure == "steps" and amount is None and output.tool_calls is not None:
            amount = len(output.tool_calls)
        if amount is None:
            raise CannotCheck(f"the output has no {measure}")
        return Found(amount <= self.value, f"{measure} {amount:,.10g}")

    def describe(self) -> str:
        return self.traits.title.replace("this many", f"{self.value:,.10g}")

    def javascript(self, case: CheckedCase) -> str | None:
        if self.type != "max_steps":
            return None
        return js.lines(
            f"if (typeof steps !== 'number' && !shows()) {js.NOT_SHOWN};",
            f"return (typeof steps === 'number' ? steps : calls.length) <= {self.value};",
        )

    def counted_tool(self, output: Output) -> str | None:
        return "" if self.type == "max_steps" and output.steps is None else None
