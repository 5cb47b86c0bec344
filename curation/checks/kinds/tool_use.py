"""The `tool_called` and `tool_not_called` checks."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import takewhile
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue

from curation.checks import javascript as js
from curation.checks.arguments import Spelling
from curation.checks.attempt import Attempt, CannotCheck, CheckedCase, Found
from curation.checks.base import Check, CheckType, FormField, Text
from curation.checks.call_matching import Bound, Demand, Wanted, fitted, meeting, resolved
from curation.checks.differences import (
    MAX_DIFFERENCES,
    ReleaseValues,
    describe_fields,
    differences,
)
from curation.checks.given_values import given_values
from curation.model.output import Call, Output


def calls_of(attempt: Attempt) -> tuple[Call, ...]:
    if attempt.output.tool_calls is None:
        raise CannotCheck("the output has no tool_calls; give [] where there were none")
    return attempt.output.tool_calls


class CallCheck(Check):
    """A check on tool calls. Those of one case share the values of their placeholders."""

    report_got = "rerun"
    reads_calls = True

    @abstractmethod
    def demand(self, calls: Sequence[Call]) -> Demand:
        """The calls that the check asks for, and those of `calls` that may count as them."""

    @abstractmethod
    def is_about(self, tool: str) -> bool:
        """Whether a call of this tool can decide the check."""

    @abstractmethod
    def left_path_at(self, attempt: Attempt) -> int | None:
        """The place of the call at which a failed output went wrong, if one did."""

    def start(self, attempt: Attempt) -> Bound:
        """What the run shows of the placeholders' values, before any expected call is matched."""
        if attempt.placeholders is None:
            checks = [each for each in attempt.case.all_checks() if isinstance(each, CallCheck)]
            attempt.placeholders = given_values(
                attempt, lambda tool: any(each.is_about(tool) for each in checks)
            )
        return attempt.placeholders

    def earlier_demands(self, attempt: Attempt) -> list[Demand]:
        """What the case's earlier checks ask for, as far as the output gives it."""
        checks = attempt.case.all_checks()
        # A check that asks for no call settles no placeholder, so it comes after all the others.
        asks = bool(self.demand(())[0])
        met: list[Demand] = []
        for check in takewhile(lambda each: not asks or each != self, checks):
            if isinstance(check, CallCheck):
                demand = check.demand(calls_of(attempt))
                met += [demand] * (meeting([*met, demand], self.start(attempt)) is not None)
        return met


class ToolUse(CallCheck):
    """Some call of this tool has at least these arguments, or no call has."""

    type: Literal["tool_called", "tool_not_called"]
    name: Annotated[Text, FormField("Tool")]
    arguments: Annotated[
        dict[str, JsonValue], FormField("With at least these arguments", "object")
    ] = Field(default_factory=dict)
    any_spelling: bool = Field(
        default=False, description='A value counts in another spelling too, such as "20" for 20.'
    )

    types: ClassVar = {
        "tool_called": CheckType("Calls this tool", cannot_export_to=("deepeval",)),
        "tool_not_called": CheckType(
            "Does not call this tool", cannot_export_to=("pydantic-evals",), forbids="call"
        ),
    }

    def evaluate(self, attempt: Attempt) -> Found:
        calls, earlier = calls_of(attempt), self.earlier_demands(attempt)
        named = [call for call in calls if call.name == self.name]
        start = self.start(attempt)
        if met := meeting([*earlier, ([self._call], named)], start):
            if self.type == "tool_called" and (doubt := met.doubt(met.values)):
                raise CannotCheck(doubt)
            return Found(self.type == "tool_called", f"it called {self.name}")
        bound = meeting(earlier, start) or start
        misses = [list(differences(self._for(call, bound), call.arguments)) for call in named]
        if self.type == "tool_not_called" and any(
            isinstance(call.arguments, str) for call in named
        ):
            raise CannotCheck(f"it called {self.name}, with arguments that are not valid JSON")
        if misses:
            nearest = "; ".join(min(misses, key=len)[:MAX_DIFFERENCES])
            return Found(self.type == "tool_not_called", f"it called {self.name}, but {nearest}")
        others = ", ".join(dict.fromkeys(call.name for call in calls)) or "no tool"
        return Found(self.type == "tool_not_called", f"it called {others}")

    def demand(self, calls: Sequence[Call]) -> Demand:
        return [self._call] * (self.type == "tool_called"), calls

    def is_about(self, tool: str) -> bool:
        return tool == self.name

    def left_path_at(self, attempt: Attempt) -> int | None:
        named = {at: call for at, call in enumerate(calls_of(attempt)) if call.name == self.name}
        fitting = (at for at, call in named.items() if fitted(self._call, call))
        return next(fitting, next(iter(named), None))

    def describe(self) -> str:
        described = self.traits.title.replace("this tool", self.name)
        return described + describe_fields(self.arguments, " with ")

    def javascript(self, case: CheckedCase) -> str:
        name, wanted = js.literal(self.name), self.type == "tool_called"
        fits = js.fitting("call.arguments", js.literal(self.arguments), self._call.spelling)
        fits = fits if self.arguments else "true"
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
            start = self.start(attempt)
            bound = meeting(self.earlier_demands(attempt), start) or start
            missed = known.differences(self._for(named[0], bound), named[0].arguments)
            return f"it called {self.name}, but {missed}"
        shown = (call.name if call.name in known else "another tool" for call in named or calls)
        return f"it called {', '.join(dict.fromkeys(shown)) or 'no tool'}"

    def expected_values(self) -> list[Any]:
        return [self.name, self.arguments]

    def counted_tool(self, output: Output) -> str | None:
        return self.name if self.type == "tool_not_called" else None

    @property
    def _call(self) -> Wanted:
        loosest: Spelling = "any type" if self.type == "tool_called" else "any case"
        spelling = loosest if self.any_spelling else "exact"
        return Wanted(name=self.name, arguments=self.arguments, spelling=spelling)

    def _for(self, call: Call, bound: Bound) -> Any:
        """The wanted arguments, with the call's values for the placeholders that they fit."""
        return resolved(self._call, call, bound)[0]
