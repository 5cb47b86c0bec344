"""The `only_calls` check, which keeps a step from passing with an action that nobody approved."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from curation.checks import javascript as js
from curation.checks.arguments import without_sentences
from curation.checks.attempt import Attempt, CannotCheck, CheckedCase, Found, at_path
from curation.checks.base import TOOLS_WITHOUT_SCRIPTS, CheckType, FormField, Text
from curation.checks.call_matching import Demand, fitted
from curation.checks.differences import ReleaseValues
from curation.checks.kinds.actions import IS_CALL_OF, ExpectedCall, is_among
from curation.checks.kinds.on_task import THINKING, is_thinking
from curation.checks.kinds.tool_use import CallCheck, calls_of
from curation.model.output import Call, Output


class OnlyCalls(CallCheck):
    """Each successful call is a lookup or one of `value`, and none of those is made twice.

    Another call fails if its tool is among `tools` or was not offered. Otherwise it may be right.
    """

    type: Literal["only_calls"]
    value: Annotated[tuple[ExpectedCall, ...], FormField("Calls that it may make", "object")] = ()
    tools: Annotated[tuple[Text, ...], FormField("Tools whose other calls fail", "list")] = Field(
        default=(), description="Names, in which * stands for any characters."
    )
    lookups: Annotated[tuple[Text, ...], FormField("Tools that only look up", "list")] = ()

    types: ClassVar = {
        "only_calls": CheckType("Takes no other action", cannot_export_to=TOOLS_WITHOUT_SCRIPTS)
    }

    def evaluate(self, attempt: Attempt) -> Found:
        if (place := self.left_path_at(attempt)) is not None:
            return Found(False, f"call {place + 1}, to {calls_of(attempt)[place].name}, is extra")
        if others := self._others(attempt):
            raise CannotCheck(
                f"the case does not say whether call {others[0] + 1} is right, so give it the "
                "right call, or list the tool under lookups"
            )
        return Found(True, "it took no other action")

    def demand(self, calls: Sequence[Call]) -> Demand:
        return [], calls

    def is_about(self, tool: str) -> bool:
        return is_among(tool, self.tools) and not is_among(tool, self.lookups)

    def left_path_at(self, attempt: Attempt) -> int | None:
        offered, calls = _offered(attempt.case), calls_of(attempt)
        for place in self._others(attempt):
            if is_among(name := calls[place].name, self.tools) or (offered and name not in offered):
                return place
        return None

    def describe(self) -> str:
        if not self.value:
            return "Takes no action"
        return f"Takes no action but {'; '.join(map(str, self.value))}"

    def javascript(self, case: CheckedCase) -> str:
        allowed = [without_sentences(each.as_call()) for each in self.value]
        due = [each.model_dump(include={"name", "arguments", "optional"}) for each in allowed]
        return js.lines(
            IS_CALL_OF,
            f"const left = {js.literal(due)}, offered = {js.literal(_offered(case))};",
            "const takes = at => at >= 0 && left.splice(at, 1).length;",
            f"const others = calls.filter(call => !/{THINKING}/.test(call.name.toLowerCase()) &&",
            f"  !failed.has(call) && !isAmong(call.name, {js.literal(self.lookups)}) &&",
            "  !takes(left.findIndex(due => isCallOf(call, due))));",
            f"if (others.some(call => isAmong(call.name, {js.literal(self.tools)}) ||",
            "  offered.length && !offered.includes(call.name))) return false;",
            "if (others.length) cannotTell('the case does not say whether a call is right');",
            f"return shows('') || {js.NOT_SHOWN};",
        )

    def summarize_failure(self, got: str, attempt: Attempt, known: ReleaseValues) -> str:
        place = self.left_path_at(attempt) or 0
        name = name if (name := calls_of(attempt)[place].name) in known else "another tool"
        return f"call {place + 1}, to {name}, is an action that was not expected"

    def expected_values(self) -> list[Any]:
        return [[call.name, call.arguments] for call in self.value]

    def counted_tool(self, output: Output) -> str:
        return ""

    def _others(self, attempt: Attempt) -> list[int]:
        """The places of the calls that are neither lookups nor allowed."""
        left = [without_sentences(each.as_call()) for each in self.value]
        others, start = [], self.start(attempt)
        for place, call in enumerate(calls_of(attempt)):
            if call.failed or is_thinking(call.name) or is_among(call.name, self.lookups):
                continue
            if due := next((each for each in left if fitted(each, call, start)), None):
                left.remove(due)
            else:
                others.append(place)
        return others


def _offered(case: CheckedCase) -> list[str]:
    """The names of the input's tools. Empty if there are none, or one has no name to be read."""
    tools = at_path(case.input, "tools")
    listed = tools if isinstance(tools, list) else []
    names = (at_path(each, path) for each in listed for path in ("function.name", "name"))
    read = [name for name in names if isinstance(name, str)]
    return read if len(read) >= len(listed) else []
