"""Pairs tool calls with their results, and tells a failed call by its result."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic_core import from_json

from curation.model.json_line import text_of

_OPENING_LENGTH = 200
# exporters/reply.js has the same rules.
_OPENS_AS_AN_ERROR = re.compile(
    r"\s*(?:[\w.]*(?:error|exception)\s*(?::|\(|$)|error\b|traceback \(most recent|failed to\b"
    # The OpenAI Agents SDK and Semantic Kernel, then CrewAI and LlamaIndex.
    r"|an? (?:\w+ )?(?:error|exception) (?:has )?occurred|(?:i )?encountered (?:an )?error"
    r"|(?:tool|function|mcp) (?:execution |call |invocation )?(?:error|failed)|<tool_use_error>"
    r"|tool \S+ (?:timed out|not found)|\S+ is not a valid tool|the tool call arguments are mal"
    # An object as Python prints it, or JSON that was cut off.
    r"""|\{[^{]*?["'](?:errors?["']\s*:(?!\s*(?:null|none|false|0\b|""|''|\[\s*\]|\{\s*\}))"""
    r"""|status["']\s*:\s*["'](?:error|fail)|(?:success|ok)["']\s*:\s*false))""",
    re.IGNORECASE,
)
_PYDANTIC_AI_ENDING = "Fix the errors and try again."
_TELLING_KEY = re.compile(r'"(?:\w*[eE]rror\w*|exception|success|ok|status\w*|code|result)"\s*:')
_ERROR_KEY = re.compile(r"(?:is|has)?_?(?:errors?|exception)_?(?:message|msg|code|type)?")
_DOUBT = re.compile(
    r"\b(?:declined|denied|rejected|refused|fail(?:ed|ure)|unsuccessful|unable|cannot|can't"
    r"|could ?n[o']t|not (?:found|allowed|permitted)|time[d ]*out|invalid|insufficient"
    r"|unauthori[sz]ed|forbidden|unavailable|went wrong|try again)\b",
    re.IGNORECASE,
)


def is_tool_error(result: str) -> bool:
    """Whether a tool's result is an error, in words or as JSON."""
    if _OPENS_AS_AN_ERROR.match(result[:_OPENING_LENGTH]) or result.endswith(_PYDANTIC_AI_ENDING):
        return True
    fields = _fields_of(result) if result[:1] == "{" and _TELLING_KEY.search(result) else {}
    return any(_says_failed(key.lower(), value, fields) for key, value in fields.items())


def _fields_of(result: str) -> dict[str, Any]:
    try:
        value = from_json(result)
    except (ValueError, TypeError):
        return {}
    return value if isinstance(value, dict) else {}


def _says_failed(key: str, value: Any, fields: Mapping[str, Any]) -> bool:
    if _ERROR_KEY.fullmatch(key):
        return bool(value) and str(value).lower() not in ("0", "none", "ok")
    if key in ("success", "ok"):
        return value is False
    if key == "result":
        return len(fields) == 1 and is_tool_error(text_of(value))
    # A `code` with no message is often a product's.
    if key in ("status", "status_code", "statuscode") or (key == "code" and "message" in fields):
        return re.fullmatch(r"[45]\d\d|(error|fail).*", str(value).lower()) is not None
    return False


def doubt_in(result: str) -> str:
    """The word by which a result may be a refusal, as in "Card declined", or else ""."""
    if result.lstrip()[:1] in ("{", "["):
        told = (_fields_of(result).get(key) for key in ("status", "message", "detail", "result"))
        result = " ".join(each for each in told if isinstance(each, str))
    found = _DOUBT.search(result[:_OPENING_LENGTH])
    return found[0].lower() if found else ""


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
    return with_retried_failed(calls)


def with_retried_failed(calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Mark a call as failed if its result reads like a refusal, and a repeat's result does not."""
    worked: list[object] = []
    for call in reversed(calls):
        if call["result"] is not None and not doubt_in(call["result"]):
            worked.append(call.get("function"))
        elif call["result"] and call.get("function") in worked:
            call["failed"] = True
    return calls
