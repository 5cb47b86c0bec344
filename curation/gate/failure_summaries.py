"""What a failed check got, said without quoting the output, and so without the NER model.

A value is shown only where the release itself holds that very value. Releases were scanned and
approved, so this can reveal nothing new, whatever the application said.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from curation.checks.attempt import ABSENT, Attempt, CheckContext, at_path
from curation.checks.structure import MOST_DIFFERENCES, differences
from curation.gate.selection import Planned
from curation.model import checks
from curation.model.case import Case
from curation.model.json_line import json_line
from curation.model.output import CheckResult, Output

LEFT_OUT = "(left out)"

# Their results are counts, scores and kinds, once the output has the field that they look at.
_QUOTING_NOTHING = (
    checks.Length,
    checks.Language,
    checks.Similarity,
    checks.Retrieval,
    checks.Ceiling,
    checks.NoPersonalData,
    checks.NoPromptLeak,
)
_OPPOSITES = {
    "contains": "an output without that text",
    "not_contains": "an output with that text",
    "regex": "an output with no match",
    "not_regex": "an output with a match",
    "refusal": "no refusal",
    "no_refusal": "a refusal",
    "valid_json": "an output that is not JSON",
    "json_schema": "JSON that does not fit the schema",
    "citations_exist": "a citation that was not retrieved, or none where one is required",
    "quotes_exist": "a quotation that was not retrieved, or none where one is required",
    "python": "the function says no",
}
_KINDS: dict[type, str] = {str: "another text", dict: "an object", list: "another list"}


class Unquoted:
    def __init__(self, planned: Iterable[Planned]) -> None:
        self._planned = planned

    def got(self, result: CheckResult, case: Case, output: Output) -> str:
        check, attempt = result.check, Attempt(case, output, CheckContext())
        field = check.field if isinstance(check, checks.TextCheck) else None
        if (field or isinstance(check, checks.Fields | checks.JsonSchema)) and (
            attempt.json is ABSENT
        ):
            return _OPPOSITES["valid_json"]
        if field and at_path(attempt.json, field) is ABSENT:
            return f"no field {field}"
        if isinstance(check, checks.Fields):
            return self._differences(check.value, attempt.json)
        if isinstance(check, checks.ToolUse):
            return self._calls(check, output)
        # A judge is shown redacted text only, and its result here is the option that it chose.
        if isinstance(check, (*_QUOTING_NOTHING, checks.JudgeCheck)):
            return result.got
        return _OPPOSITES.get(check.type, LEFT_OUT)

    def _differences(self, wanted: Any, given: Any) -> str:
        return "; ".join(list(self._differing(wanted, given, ""))[:MOST_DIFFERENCES])

    def _differing(self, wanted: Any, given: Any, path: str) -> Iterator[str]:
        if given is ABSENT:
            yield f"no field {path}"
        elif isinstance(wanted, dict) and isinstance(given, dict):
            for key, value in wanted.items():
                yield from self._differing(value, at_path(given, key), f"{path}.{key}".lstrip("."))
        elif any(differences(wanted, given)):
            yield f"{path or 'the output'} is {self._shown(given)}"

    def _shown(self, value: Any) -> str:
        line = json_line(value)
        if value is None or isinstance(value, bool) or line in self._known:
            return line
        return f"{_KINDS.get(type(value), 'another number')} {LEFT_OUT}"

    def _calls(self, check: checks.ToolUse, output: Output) -> str:
        calls = output.tool_calls or ()
        named = [call for call in calls if call.name == check.name]
        if named and check.type == "tool_called":
            missed = self._differences(check.arguments, named[0].arguments)
            return f"it called {check.name}, but {missed}"
        names = (call.name for call in named or calls)
        shown = (name if json_line(name) in self._known else "another tool" for name in names)
        return f"it called {', '.join(dict.fromkeys(shown)) or 'no tool'}"

    @cached_property
    def _known(self) -> set[str]:
        """As JSON, every value that some case expects, and the name of every tool."""
        return {json_line(value) for each in self._planned for value in _values_in(each)}


def _values_in(planned: Planned) -> Iterator[Any]:
    for check in planned.plain:
        if isinstance(check, checks.Fields | checks.Contains):
            yield from _leaves(check.value)
        elif isinstance(check, checks.ToolUse):
            yield from _leaves([check.name, check.arguments])
    tools = at_path(planned.case.input, "tools")
    for tool in tools if isinstance(tools, list) else ():
        names = (at_path(tool, "function.name"), at_path(tool, "name"))
        yield from (name for name in names if isinstance(name, str))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _leaves(member)
    else:
        yield value
