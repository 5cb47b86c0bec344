"""Drafts the checks on the tool calls of one step of an agent."""

from collections.abc import Iterator, Sequence
from typing import Any

from curation.checks.arguments import free_text_in
from curation.checks.differences import differences
from curation.model.output import Call, Output

Draft = dict[str, Any]


def like_calls(calls: Sequence[Call]) -> list[Draft]:
    """Checks that ask for calls which passed review."""
    return [about(as_repeatable(call), "tool_called") | on_free_text([call]) for call in calls]


def as_repeatable(call: Call) -> Call:
    """The call without free-text arguments, such as a summary, which no rerun would match."""
    if not isinstance(call.arguments, dict):
        return call
    free = free_text_in(call.arguments)
    return Call(
        name=call.name, arguments={k: v for k, v in call.arguments.items() if k not in free}
    )


def on_free_text(calls: Sequence[Call]) -> Draft:
    """A check's note on the arguments that it leaves out, if there are any."""
    free = (f"{key} of {call.name}" for call in calls for key in free_text_in(call.arguments))
    listed = ", ".join(dict.fromkeys(free))
    return {"note": f"Free text is not compared: {listed}."} if listed else {}


def expected(call: Call) -> Draft:
    return {"name": call.name, "arguments": arguments_of(call)}


def arguments_of(call: Call) -> dict[str, Any]:
    return dict(call.arguments) if isinstance(call.arguments, dict) else {}


def about(call: Call, kind: str) -> Draft:
    has_arguments = call.arguments and isinstance(call.arguments, dict)
    arguments = {"arguments": call.arguments, "any_spelling": True} if has_arguments else {}
    return {"type": kind, "name": call.name or "?"} | arguments


def on_calls(bad: Output, good: Output | None, marked: int | None) -> Iterator[Draft]:
    right, wrong = (good.tool_calls if good else None) or (), bad.tool_calls or ()
    for call in right:
        yield about(_corrections(as_repeatable(call), wrong), "tool_called") | on_free_text([call])
    for call in wrong if marked is None else wrong[marked : marked + 1]:
        if good is None:
            yield about(as_repeatable(call), "tool_not_called") | on_free_text([call])
        elif call.name and call.name not in {each.name for each in right}:
            yield {"type": "tool_not_called", "name": call.name}


def _corrections(right: Call, wrong: Sequence[Call]) -> Call:
    """The right call, with only the arguments that the logged call of that tool got wrong."""
    for logged in wrong:
        if logged.name == right.name and isinstance(right.arguments, dict):
            given = right.arguments.items()
            missed = {k: v for k, v in given if any(differences({k: v}, logged.arguments))}
            return Call(name=right.name, arguments=missed or right.arguments)
    return right
