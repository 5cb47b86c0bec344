"""Checks on JSON outputs and tool calls."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from curation.checks.attempt import ABSENT, Attempt, CannotCheck, Found, at_path, excerpt
from curation.model.checks import Ceiling, Fields, ToolUse, ValidJson
from curation.model.json_line import json_line
from curation.model.output import Call

MOST_DIFFERENCES = 3


def differences(wanted: Any, given: Any, path: str = "") -> Iterator[str]:
    """Where `given` lacks what is `wanted`. Objects may have more fields; lists must match."""
    if given is ABSENT:
        yield f"no field {path}"
    elif isinstance(wanted, dict) and isinstance(given, dict):
        for key, value in wanted.items():
            yield from differences(value, at_path(given, key), f"{path}.{key}".lstrip("."))
    elif isinstance(wanted, list) and isinstance(given, list) and len(wanted) == len(given):
        for place, pair in enumerate(zip(wanted, given, strict=True)):
            yield from differences(*pair, f"{path}.{place}")
    # In Python, though not in JSON, true equals 1.
    elif wanted != given or isinstance(wanted, bool) != isinstance(given, bool):
        yield f"{path or 'the output'} is {json_line(given)[:120]}"


def fields(check: Fields, attempt: Attempt) -> Found:
    found = list(differences(check.value, attempt.required_json()))
    return Found(not found, "; ".join(found[:MOST_DIFFERENCES]))


def valid_json(check: ValidJson, attempt: Attempt) -> Found:
    """Strict, like the program that will read the output: a code fence around it fails."""
    said = attempt.output.said
    if isinstance(said, str) or said is None:
        try:
            from_json(said or "", allow_inf_nan=False)
        except (ValueError, TypeError):
            return Found(False, f"not JSON: {excerpt(said or '')}")
    return Found(True)


def tool_use(check: ToolUse, attempt: Attempt) -> Found:
    calls = attempt.output.tool_calls
    if calls is None:
        raise CannotCheck("the output has no tool_calls; give [] where there were none")
    named = [call for call in calls if call.name == check.name]
    misses = [_missed_arguments(check, call) for call in named]
    if [] in misses:
        return Found(check.type == "tool_called", f"it called {check.name}")
    if check.type == "tool_not_called" and any(isinstance(call.arguments, str) for call in named):
        raise CannotCheck(f"it called {check.name}, with arguments that are not valid JSON")
    if misses:
        nearest = "; ".join(min(misses, key=len)[:MOST_DIFFERENCES])
        return Found(check.type == "tool_not_called", f"it called {check.name}, but {nearest}")
    others = ", ".join(dict.fromkeys(call.name for call in calls)) or "no tool"
    return Found(check.type == "tool_not_called", f"it called {others}")


def _missed_arguments(check: ToolUse, call: Call) -> list[str]:
    return list(differences(check.arguments, call.arguments)) if check.arguments else []


def ceiling(check: Ceiling, attempt: Attempt) -> Found:
    output, measure = attempt.output, check.type.removeprefix("max_")
    amount = getattr(output, measure)
    if measure == "steps" and amount is None and output.tool_calls is not None:
        amount = len(output.tool_calls)
    if amount is None:
        raise CannotCheck(f"the output has no {measure}")
    return Found(amount <= check.value, f"{measure} {amount:,.10g}")
