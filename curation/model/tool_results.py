"""Pairs tool calls with their results, and tells a failed call by its result."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from curation.model.json_line import text_of

_OPENING_LENGTH = 200
_FAILED = re.compile(
    r"""\s*(?:\w*(?:error|exception)\s*(?::|\(|$)|error\b|traceback \(most recent|failed to\b)"""
    r"""|\s*\{\s*["']errors?["']\s*:(?!\s*(?:null|none|false|0\b|""|''|\[\s*\]|\{\s*\}))"""
    r"""|\s*\{[^{]*?["'](?:status["']\s*:\s*["'](?:error|fail)|(?:success|ok)["']\s*:\s*false)""",
    re.IGNORECASE,
)


def is_tool_error(result: str) -> bool:
    """Whether a tool's result opens the way that errors do, in words or as JSON."""
    return bool(_FAILED.match(result[:_OPENING_LENGTH]))


def reports_failure(call: Mapping[str, Any]) -> bool:
    """Whether an entry of an output's `tool_calls` says that the call failed."""
    is_flagged = call.get("failed") or call.get("error") or call.get("is_error")
    return bool(is_flagged) or is_tool_error(text_of(call.get("result") or ""))


def calls_with_results(messages: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Each call in OpenAI-shaped messages, with its `result`, or None if it was not answered.

    Logs repeat ids, so a result goes to the latest message's waiting call with its id.
    """
    calls: list[dict[str, Any]] = []
    latest = 0
    for message in messages:
        if made := message.get("tool_calls"):
            latest = len(calls)
            calls += [each | {"result": None} for each in made]
        elif message.get("role") == "tool":
            waiting = [each for each in calls[latest:] + calls[:latest] if each["result"] is None]
            named = [each for each in waiting if each.get("id") == message.get("tool_call_id")]
            for answered in (named or waiting)[:1]:
                answered["result"] = text_of(message.get("content") or "")
    return calls
