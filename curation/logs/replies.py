"""What an application said and called, read from any provider's shape, for checks to judge."""

import re
from typing import Any, NamedTuple

from curation.logs.content import read_content, tool_call
from curation.logs.entries import Unreadable
from curation.logs.json_values import decoded
from curation.logs.messages import read_reply, speaker_of
from curation.logs.names import first
from curation.logs.payloads import is_choice

_BODY_FIELDS = frozenset({"content", "parts", "tool_calls", "function_call", "refusal"})
# Bedrock, Ollama and one choice of a completion hold the reply under `message`, beside these.
_ENDINGS = frozenset({"done", "finish_reason", "stopReason"})
# Some chat templates write the opening tag into the prompt, so the reply has only the closing one.
_UNOPENED_THINKING = re.compile(r"\A(?:(?!<think>).)*?\n</think>\n\s*", re.DOTALL)


class Reply(NamedTuple):
    """`said` is text or the application's own JSON. `calls` is None where it does not show them."""

    said: Any
    calls: list[dict[str, Any]] | None = None


def reply_in(output: Any) -> Reply:
    """Raises `Unreadable` for a message that is not understood in full."""
    messages = _messages_in(decoded(output))
    if messages is None:
        is_tagged = isinstance(output, str) and "think" in output
        return Reply(_read([_assistant(output)]).said if is_tagged else output)
    reply = _read(messages)
    # Nothing tells an object in place of the content from a call in a strange shape.
    is_data = any(isinstance(each.get("content"), dict) for each in messages)
    return Reply(reply.said, None if is_data and not reply.calls else reply.calls)


def calls_in(listed: Any) -> Any:
    """A line's own `tool_calls`, each as a name and arguments. The rest is left to validation."""
    if not isinstance(listed, list):
        return listed
    return [_call_in(each) if isinstance(each, dict) else each for each in listed]


def _call_in(call: dict[str, Any]) -> dict[str, Any]:
    in_a_block = read_content(call).calls
    function: dict[str, Any] = (in_a_block[0] if in_a_block else tool_call(call))["function"]
    return function if function["name"] else {}


def _read(messages: list[dict[str, Any]]) -> Reply:
    turns = [turn for turn in read_reply(messages) if turn["role"] == "assistant"]
    calls = [call["function"] for turn in turns for call in turn.get("tool_calls", ())]
    if not all(call["name"] for call in calls):
        raise Unreadable("has a tool call without a name")
    texts = (_UNOPENED_THINKING.sub("", turn["content"]) for turn in turns)
    return Reply("\n".join(filter(None, texts)), calls)


def _messages_in(value: Any) -> list[dict[str, Any]] | None:
    """None for the application's own JSON, which may well have a `message` or a `role`."""
    if isinstance(value, list):
        return _messages_listed(value)
    if not isinstance(value, dict):
        return None
    if _is_assistant_message(value):
        return [value]
    choices = first(value, "choices", "candidates")
    if isinstance(choices, list) and is_choice(choices[0]):
        message = first(choices[0], "message", "content")
        is_whole = isinstance(message, dict)
        return [{"role": "assistant"} | message if is_whole else _assistant(choices[0].get("text"))]
    if value.get("object") == "response":
        return _messages_listed(value.get("output") or []) or []
    if value.keys() == {"message"} or not _ENDINGS.isdisjoint(value):
        return _messages_in(first(value, "output", "message"))
    return None


def _messages_listed(values: list[Any]) -> list[dict[str, Any]] | None:
    """The messages or items of one reply, or its content blocks. A whole dialogue stays JSON."""
    if not all(isinstance(each, dict) for each in values):
        return None
    if any(speaker_of(each) in ("user", "system") for each in values):
        return None
    if any(map(_is_assistant_message, values)):
        return values
    if any(speaker_of(each) == "assistant" and first(each, "call_id", "id") for each in values):
        return values  # The items of OpenAI's Responses API.
    blocks = read_content([each for each in values if "type" in each])
    return [_assistant(values)] if blocks.calls or blocks.reasoning else None


def _is_assistant_message(value: dict[str, Any]) -> bool:
    if "lc" in value or value.get("type") in ("ai", "AIMessageChunk"):  # LangChain's.
        return speaker_of(value) == "assistant"
    return value.get("role") in ("assistant", "model") and not _BODY_FIELDS.isdisjoint(value)


def _assistant(content: Any) -> dict[str, Any]:
    return {"role": "assistant", "content": content}
