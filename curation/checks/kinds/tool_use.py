"""The `tool_called` and `tool_not_called` checks."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue

from curation.checks import javascript as js
from curation.checks.attempt import Attempt, CannotCheck, CheckedCase, Found
from curation.checks.base import Check, CheckType, FormField, Text
from curation.checks.differences import (
    MAX_DIFFERENCES,
    ReleaseValues,
    describe_fields,
    differences,
)
from curation.model.output import Call, Output


class ToolUse(Check):
    """Some call of this tool has at least these arguments, or no call has."""

    type: Literal["tool_called", "tool_not_called"]
    name: Annotated[Text, FormField("Tool")]
    arguments: Annotated[
        dict[str, JsonValue], FormField("With at least these arguments", "object")
    ] = Field(default_factory=dict)

    types: ClassVar = {
        "tool_called": CheckType("Calls this tool", cannot_export_to=("deepeval",)),
        "tool_not_called": CheckType(
            "Does not call this tool", cannot_export_to=("pydantic-evals",), forbids="call"
        ),
    }
    report_got = "rerun"
    reads_calls = True

    def evaluate(self, attempt: Attempt) -> Found:
        calls = attempt.output.tool_calls
        if calls is None:
            raise CannotCheck("the output has no tool_calls; give [] where there were none")
        named = [call for call in calls if call.name == self.name]
        misses = [self._missed_arguments(call) for call in named]
        if [] in misses:
            return Found(self.type == "tool_called", f"it called {self.name}")
        if self.type == "tool_not_called" and any(
            isinstance(call.arguments, str) for call in named
        ):
            raise CannotCheck(f"it called {self.name}, with arguments that are not valid JSON")
        if misses:
            nearest = "; ".join(min(misses, key=len)[:MAX_DIFFERENCES])
            return Found(self.type == "tool_not_called", f"it called {self.name}, but {nearest}")
        others = ", ".join(dict.fromkeys(call.name for call in calls)) or "no tool"
        return Found(self.type == "tool_not_called", f"it called {others}")

    def describe(self) -> str:
        described = self.traits.title.replace("this tool", self.name)
        return described + describe_fields(self.arguments, " with ")

    def javascript(self, case: CheckedCase) -> str:
        name, wanted = js.literal(self.name), self.type == "tool_called"
        fits = f"fits(call.arguments, {js.literal(self.arguments)})" if self.arguments else "true"
        unreadable = (
            "if (named.some(call => typeof call.arguments === 'string')) "
            "cannotTell('the arguments of the call are not valid JSON');"
        )
        body = js.lines(
            f"const named = calls.filter(call => call.name === {name});",
            f"if (named.some(call => {fits})) return {js.literal(wanted)};",
            *([unreadable] if self.arguments and not wanted else []),
            f"return shows({name}) ? {js.literal(not wanted)} : {js.NOT_SHOWN};",
        )
        return js.unless_error(self, case, body)

    def summarize_failure(self, got: str, attempt: Attempt, known: ReleaseValues) -> str:
        calls = attempt.output.tool_calls or ()
        named = [call for call in calls if call.name == self.name]
        if named and self.type == "tool_called":
            missed = known.differences(self.arguments, named[0].arguments)
            return f"it called {self.name}, but {missed}"
        shown = (call.name if call.name in known else "another tool" for call in named or calls)
        return f"it called {', '.join(dict.fromkeys(shown)) or 'no tool'}"

    def expected_values(self) -> list[Any]:
        return [self.name, self.arguments]

    def counted_tool(self, output: Output) -> str | None:
        return self.name if self.type == "tool_not_called" else None

    def _missed_arguments(self, call: Call) -> list[str]:
        return list(differences(self.arguments, call.arguments)) if self.arguments else []
