"""Reads tool calls that a record lists beside its reply, and not among its messages."""

from typing import Any

from curation.logs.files.field_names import first, keys_named, usual
from curation.logs.files.json_values import as_text, decoded_object
from curation.logs.normalize.content import Turn, tool_call, tool_result
from curation.logs.normalize.messages import read_messages

CALL_LISTS = usual(
    "tool_calls intermediate_steps tools_called function_calls tool_invocations tool_uses "
    "tools_used"
)
_RESULT_LISTS = usual("tool_results tool_outputs tool_responses")
_NAME = usual("name tool tool_name function function_name")
_ARGUMENTS = usual("arguments args tool_input tool_args input parameters params input_parameters")
_RESULT = usual("result output observation response tool_output tool_result content")
_CALL_ID = ("tool_call_id", "toolCallId", "call_id", "tool_use_id", "id")


def listed_calls(record: dict[str, Any]) -> tuple[list[Turn], list[str]]:
    """Return the calls and results as messages, and the keys that they were read from.

    A list is read whole or not at all, so that the report of left-out text names the rest.
    """
    for key in keys_named(record, CALL_LISTS):
        listed = decoded_object(record[key])
        steps = [_step(each) for each in listed] if isinstance(listed, list) else []
        if not steps or not all(steps):
            continue
        turns = [turn for step in steps for turn in step]
        for apart in keys_named(record, _RESULT_LISTS) if len(turns) == len(steps) else ():
            if results := _results(decoded_object(record[apart]), len(steps)):
                calls = [turn["tool_calls"][0] for turn in turns]
                return read_messages([turns[0] | {"tool_calls": calls}, *results]), [key, apart]
        return read_messages(turns), [key]
    return [], []


def with_calls(messages: list[Turn], calls: list[Turn]) -> list[Turn]:
    """Put the calls before the last reply. They replace an empty one, which only made them."""
    if messages[-1]["role"] != "assistant":
        return messages + calls
    is_empty = not messages[-1]["content"] and not messages[-1].get("reasoning")
    return messages[:-1] + calls + messages[-1:] * (not is_empty or calls[-1]["role"] == "tool")


def _step(step: Any) -> list[Turn]:
    """Return a call and its result, if it has one, or nothing if this is not clearly a call."""
    match step:
        # LangChain's steps, in Python and in JavaScript.
        case [dict(action), seen] | {"action": dict(action), "observation": seen}:
            step = (first(action, "kwargs") or action) | {"result": seen}
    if not isinstance(step, dict):
        return []
    fields = step | step["function"] if isinstance(step.get("function"), dict) else step
    name, arguments, result = (keys_named(fields, each) for each in (_NAME, _ARGUMENTS, _RESULT))
    if not name or not isinstance(fields[name[0]], str) or not (arguments or result):
        return []
    call = tool_call(
        {"id": first(step, *_CALL_ID), "name": fields[name[0]], "args": first(fields, *arguments)}
    )
    turns = [
        {"role": "assistant", "content": "", "tool_calls": [call], "reasoning": step.get("log")}
    ]
    if any(fields[key] is not None for key in result) or step.get("error"):
        turns.append(_result(step, call["id"]))
    return turns


def _results(listed: Any, calls: int) -> list[Turn]:
    """Read a list of results. Those that name no call must be one for each."""
    if not isinstance(listed, list):
        return []
    wrapped = [
        each if isinstance(each, dict) and keys_named(each, _RESULT) else {"result": each}
        for each in listed
    ]
    results = [_result(each, first(each, *_CALL_ID)) for each in wrapped]
    are_named = all(each["tool_call_id"] or each["name"] for each in results)
    return results if are_named or len(results) == calls else []


def _result(step: dict[str, Any], call_id: Any) -> Turn:
    value, error = first(step, *keys_named(step, _RESULT)), step.get("error")
    name = first(step, *keys_named(step, _NAME))
    return tool_result(
        {
            "id": call_id,
            "name": name if isinstance(name, str) else None,
            "result": as_text(error) if value is None else value,
            "is_error": bool(error or first(step, "is_error", "isError")),
            "status": step.get("status"),
        }
    )
