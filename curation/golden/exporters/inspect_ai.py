"""Inspect: samples for `json_dataset`. Scorers belong to its tasks, so a file holds none."""

from typing import Any

from curation.golden.exporters.base import (
    Converted,
    Json,
    PortableCase,
    Tool,
    rubric_of,
    without_nulls,
)
from curation.golden.exporters.serialization import as_json, as_jsonl
from curation.model.json_line import text_of
from curation.model.output import Call

IN_PLACE_OF_A_TARGET = "A good output:"


def convert(portable: PortableCase) -> Converted:
    # Every sample has this, since a grader's template that names a missing key is an error.
    criteria = rubric_of(portable.criteria) if portable.criteria else _target(portable)
    sample = {
        "id": portable.case.id,
        "input": _input(portable),
        "target": _target(portable),
        "metadata": portable.metadata_and_input(portable.checks) | {"criteria": criteria},
    }
    return Converted(sample, portable.checks, unchecked=True)


def _target(portable: PortableCase) -> str:
    """The sample's target. It is never empty, as `includes` and `match` would always pass."""
    if portable.expected_text and not portable.expected_text.isspace():
        return portable.expected_text
    return "\n".join(
        [IN_PLACE_OF_A_TARGET, *(f"- {check.describe()}" for check in portable.checks)]
    )


def _input(portable: PortableCase) -> str | list[Json]:
    if not portable.messages:
        # Inspect refuses an empty input, but not an empty message.
        return portable.input_text or [{"role": "user", "content": ""}]
    called: dict[str, str] = {}
    return [_message(message, called) for message in portable.messages]


def _message(message: Json, called: dict[str, str]) -> Json:
    """A message in Inspect's format. `called` maps call ids to tools, for later results."""
    role = "system" if message["role"] == "developer" else message["role"]
    written = {"role": role, "content": message.get("content") or ""}
    if role == "assistant" and message.get("tool_calls"):
        written["tool_calls"] = calls = [_call(call) for call in message["tool_calls"]]
        called.update((call["id"], call["function"]) for call in calls)
    if role == "tool":
        call_id = text_of(message.get("tool_call_id") or "")
        written |= without_nulls({"tool_call_id": call_id, "function": called.get(call_id)})
    return written


def _call(logged: Json) -> Json:
    call = Call.model_validate(logged)
    written: dict[str, Any] = {"id": text_of(logged.get("id") or ""), "function": call.name}
    if isinstance(call.arguments, dict):
        return written | {"arguments": call.arguments}
    return written | {"arguments": {}, "parse_error": f"Not an object: {text_of(call.arguments)}"}


TOOL = Tool(
    "Inspect",
    convert,
    {".jsonl": as_jsonl, ".json": as_json},
    "is scored by your task against its target: its reference, or else its checks in words",
)
