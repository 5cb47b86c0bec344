"""Converts messages from any provider's or framework's shape to OpenAI's."""

import re
from collections.abc import Sequence
from typing import Any

from curation.logs.files.field_names import first, keys_named, objects_in, plain_name, usual
from curation.logs.files.json_values import as_text, decoded, decoded_cell
from curation.logs.files.records import Unreadable
from curation.logs.normalize import ai_sdk
from curation.logs.normalize.call_links import linked
from curation.logs.normalize.content import (
    Content,
    Turn,
    bare_block,
    bare_part,
    from_item,
    holds_blocks,
    is_item,
    marked_as_error,
    read_content,
    read_whole_content,
    reasoning_in,
    text_in,
    tool_call,
)
from curation.logs.normalize.speakers import ROLE_KEYS, SPEAKERS, role_named
from curation.logs.normalize.transcripts import read_transcript

CONTENT_KEYS = usual("content parts value text message utterance contents body")

_BODY_KEYS = (*CONTENT_KEYS, *usual("output result response"))
_THINKING = re.compile(r"\s{0,9}<(think|thinking)>(.*?)(?:</\1>\s*|\Z)", re.DOTALL)
_FIELDS = {
    plain_name(key): key for key in ("role", "content", "tool_calls", "tool_call_id", "name")
}
_PLAIN_ROLES = ("user", "assistant", "system")
_OF_A_RESULT = frozenset({"role", "content", "tool_call_id", "name"})
_OF_A_CALL = frozenset({"role", "content", "tool_calls"})
_OF_A_FUNCTION_CALL = {"id", "type", "function", "name", "arguments", "args", "parameters"}
_ABOUT_CALLS = re.compile(r"(?!_).*(tool|function|(?<![a-z])calls?(?![a-z]))")
_CALL_FIELDS = ("tool_calls", "toolCalls", "function_call", "tool_call_chunks")
_CALL_IDS = ("tool_call_id", "toolCallId", "call_id", "tool_use_id", "toolUseId")
_ITEMS_WITHOUT_CONTENT = ("reasoning", "compaction", "mcp_list_tools")


def read_messages(value: Any, assistants: Sequence[str] = ()) -> list[Turn]:
    """Read a list of messages or a transcript. Raises `Unreadable` rather than leave one out."""
    if isinstance(value, str) and isinstance(value := decoded_cell(value), str):
        # A list that was cut off, as a spreadsheet cuts a long cell, is no transcript.
        is_cut_off = value.lstrip().startswith(("[{", "{", "[\n"))
        value = None if is_cut_off else read_transcript(value, assistants)
    if not isinstance(value, list):
        raise Unreadable("its messages are not a list")
    turns: list[Turn] = []
    may_lack_ids = False
    for number, message in enumerate(value, 1):
        # Most messages need no change. This fast path matters over a million conversations.
        if type(message) is dict:
            role, text = message.get("role"), message.get("content")
            if role in _PLAIN_ROLES and type(text) is str and len(message) == 2:
                if "<" not in text or not _THINKING.match(text):
                    turns.append(message)
                    continue
            elif turn := _in_shape(message, role, text):
                turns.append(turn)
                continue
        may_lack_ids = True
        try:
            _append(turns, message)
        except Unreadable as cause:
            raise Unreadable(f"message {number} {cause}") from None
    return linked(turns) if may_lack_ids else turns


def read_reply(messages: list[dict[str, Any]]) -> list[Turn]:
    """Read the messages of one reply, and raise `Unreadable` for any part that is not understood.

    This is stricter than `read_messages`. People can read an unknown block as text, but a check
    would mistake a tool call in an unknown shape for no call at all.
    """
    turns: list[Turn] = []
    for message in map(_unwrapped, messages):
        if is_item(message):
            read = from_item(message)
            if not read and message["type"] not in _ITEMS_WITHOUT_CONTENT:
                raise Unreadable("has an item of a kind that Goldsift does not know")
            turns += read
        elif (role := _role_in(message)) == "assistant":
            turns += _from_message(message, role, _whole_content(message))
        elif role != "tool":
            raise Unreadable("has a part that is neither the assistant's nor a tool's")
    return turns


def _whole_content(message: dict[str, Any]) -> Content:
    extra = message.get("additional_kwargs")
    fields = [*message.items(), *(extra.items() if isinstance(extra, dict) else ())]
    for key, value in fields:
        if value and _ABOUT_CALLS.match(key.casefold()):
            listed = [value] if key == "function_call" else value
            if key not in _CALL_FIELDS or listed != objects_in(listed):
                raise Unreadable("has tool calls in a shape that Goldsift does not know")
    # The AI SDK repeats the text in `content`, and has the calls only in `parts`.
    return read_whole_content(message.get("parts") or _body(message))


def speaker_of(value: Any) -> str | None:
    """Return a message's role. The Responses API's items count as the assistant's."""
    if not isinstance(value, dict):
        return None
    message = _unwrapped(value)
    return "assistant" if is_item(message) else _role_in(message)


def _in_shape(message: dict[str, Any], role: Any, text: Any) -> Turn | None:
    """Return a tool call or result that is in OpenAI's shape already, or else None."""
    if role == "tool" and type(text) is str and _OF_A_RESULT.issuperset(message):
        is_linked = type(call_id := message.get("tool_call_id")) is str and call_id
        return message if is_linked and type(message.get("name", "")) is str else None
    if role == "assistant" and not text and _OF_A_CALL.issuperset(message):
        calls = message.get("tool_calls")
        if type(calls) is list and calls and all(map(_is_call_in_shape, calls)):
            return {"role": role, "content": "", "tool_calls": calls}
    return None


def _is_call_in_shape(call: Any) -> bool:
    try:
        function = call["function"]
        return (
            (len(call), len(function), call["type"]) == (3, 2, "function")
            and type(call["id"]) is type(function["name"]) is type(function["arguments"]) is str
            and bool(call["id"] and function["arguments"])
        )
    except (KeyError, TypeError):
        return False


def is_message(value: Any) -> bool:
    if isinstance(value, list):
        return len(value) == 2 and role_named(value[0]) is not None and isinstance(value[1], str)
    if not isinstance(value, dict):
        return False
    message = _unwrapped(value)
    has_body = keys_named(message, CONTENT_KEYS) or "tool_calls" in message
    return is_item(message) or bool(_role_in(message) and has_body)


def are_messages(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value[:3]))


def said(role: str, value: Any) -> list[Turn]:
    """Make messages of what one side said, given as text, as blocks or as data."""
    if isinstance(value, list) and not holds_blocks(value) and [*map(bare_block, value)] != value:
        value = as_text(value)  # Outside a message, objects with a `text` are data.
    return read_messages([{"role": role, "content": value}])


def _append(turns: list[Turn], message: Any) -> None:
    if isinstance(message, list) and len(message) == 2 and isinstance(message[0], str):
        message = {"role": message[0], "content": message[1]}
    if isinstance(message, str):
        message = decoded(message)
    if not isinstance(message, dict):
        raise Unreadable("is not an object with a role and content")
    message = _unwrapped(message)
    if is_item(message):
        for turn in from_item(message):
            _continue_reply(turns, turn)
    elif (role := _role_in(message)) == "call":
        turns.extend(_from_sharegpt_call(message))
    elif (steps := ai_sdk.plain_messages(message) if "role" in message else None) is not None:
        for step in steps:
            _append(turns, step)
    elif role:
        for turn in _from_message(message, role):
            _append_after_reasoning(turns, turn)
    elif pair := _exchange(message):
        turns.extend(pair)
    else:
        raise Unreadable("has no role such as system, user, assistant or tool")


def _unwrapped(message: dict[str, Any]) -> dict[str, Any]:
    """Take a message out of LangChain's `kwargs` or `data`, or out of a choice's `message`."""
    if "role" in message:
        return message
    if "Role" in message or "ROLE" in message:  # As .NET and Go write their fields.
        return {_FIELDS.get(plain_name(key), key): value for key, value in message.items()}
    if isinstance(fields := message.get("kwargs"), dict) and isinstance(message.get("id"), list):
        return {"type": message["id"][-1]} | fields
    if isinstance(fields := message.get("data"), dict) and "type" in message:
        return {"type": message["type"]} | fields
    return _unwrapped(inner) if isinstance(inner := message.get("message"), dict) else message


def _role_in(message: dict[str, Any]) -> str | None:
    if _is_unsigned(message):
        return "user"
    if "role" in message:
        return role_named(message["role"])
    # LangChain gives the role as `type`, but so many other objects have a type too.
    keys = (*ROLE_KEYS, "type") if "content" in message else ROLE_KEYS
    names = (message[key] for key in keys_named(message, keys))
    return next(filter(None, map(role_named, names)), None)


def _is_unsigned(message: dict[str, Any]) -> bool:
    """Whether it is Gemini's message without a role, which is the user's."""
    if "parts" not in message or message.get("role") or not message.keys() <= {"role", "parts"}:
        return False
    parts = message["parts"] if isinstance(message["parts"], list) else [message["parts"]]
    return holds_blocks([*map(bare_part, parts)]) and not any(
        first(part, "type", "part_kind") for part in parts
    )


def _from_message(message: dict[str, Any], role: str, content: Content | None = None) -> list[Turn]:
    body = _body(message)
    if body is None and role in ("user", "system") and not keys_named(message, _BODY_KEYS):
        raise Unreadable("has no content")
    content = content or (Content([body]) if isinstance(body, str) else read_content(body))
    if role == "tool":
        return content.results or [_tool_turn(message, content)]
    _add_side_fields(content, message)
    turn: Turn = {"role": role, "content": content.text}
    while role == "assistant" and (thinking := _THINKING.match(turn["content"])):
        content.reasoning.append(thinking[2].strip())
        turn["content"] = turn["content"][thinking.end() :]
    if reasoning := "\n".join(filter(None, content.reasoning)):
        turn["reasoning"] = reasoning
    if content.calls:
        turn["tool_calls"] = content.calls
    if isinstance(name := message.get("name"), str) and name:
        turn["name"] = name
    return _with_results(turn, content)


def _with_results(turn: Turn, content: Content) -> list[Turn]:
    if not content.results:
        return [turn]
    if not content.calls:
        return [*content.results, turn] if turn["content"] else content.results
    # The provider ran the tool itself, so the text is what the model made of the result.
    reply = [{"role": turn["role"], "content": turn["content"]}] if turn["content"] else []
    return [turn | {"content": ""}, *content.results, *reply]


def _add_side_fields(content: Content, message: dict[str, Any]) -> None:
    extra = message.get("additional_kwargs")
    fields = extra | {key: each for key, each in message.items() if each} if extra else message
    if calls := fields.get("tool_calls") or fields.get("toolCalls"):
        listed = [tool_call(call) for call in objects_in(calls)]
        # LangChain repeats the blocks' calls in `tool_calls`, except those that the provider ran.
        names = {call["function"]["name"] for call in listed}
        content.calls = [c for c in content.calls if c["function"]["name"] not in names] + listed
    elif isinstance(call := fields.get("function_call"), dict):
        content.calls.append(tool_call(call))
    thought = fields.get("reasoning") or fields.get("reasoning_content") or fields.get("thinking")
    if thought:
        content.reasoning.append(
            reasoning_in(thought) if isinstance(thought, dict) else text_in(thought)
        )
    if isinstance(refusal := fields.get("refusal"), str):
        content.texts.append(refusal)
    if audio := fields.get("audio"):
        content.texts += ["[audio]", as_text(first(audio, "transcript"))]
    if isinstance(images := fields.get("images"), list):
        content.texts += ["[image]"] * len(images)


def _tool_turn(message: dict[str, Any], content: Content) -> Turn:
    text = content.text
    if error := message.get("error"):
        text = marked_as_error(text or as_text(first(error, "message") or error))
    elif message.get("status") == "error" or message.get("is_error") is True:
        text = marked_as_error(text)
    return {
        "role": "tool",
        "content": text,
        "tool_call_id": as_text(first(message, *_CALL_IDS)) or None,
        "name": as_text(first(message, "name", "function")) or None,
        # Only for `linked`, which removes it. Storing it would change the conversation's id.
        "tool": first(message, "tool_name", "toolName", "function_name", "tool"),
    }


def _from_sharegpt_call(message: dict[str, Any]) -> list[Turn]:
    """Read ShareGPT's tool call. Text that is not clearly a call is kept as it was written."""
    calls = decoded(_body(message))
    calls = calls if isinstance(calls, list) else [calls]
    if not calls or not all(map(_is_whole_call, calls)):
        return _from_message(message, "assistant")
    return [{"role": "assistant", "content": "", "tool_calls": [tool_call(call) for call in calls]}]


def _is_whole_call(call: Any) -> bool:
    has_name = first(call, "name", "function.name") is not None
    return has_name and call.keys() <= _OF_A_FUNCTION_CALL


def _body(message: dict[str, Any]) -> Any:
    if (body := message.get("content")) is not None:
        is_spoken = type(body) is list and message.get("role") in _PLAIN_ROLES
        return [*map(bare_block, body)] if is_spoken else body
    if isinstance(parts := message.get("parts"), list) and parts:
        return [bare_part(part) for part in parts]
    return first(message, *keys_named(message, _BODY_KEYS))


def _exchange(message: dict[str, Any]) -> list[Turn]:
    """Read a turn written as {"user": ..., "assistant": ...}."""
    sides = [(role_named(key), text) for key, text in message.items() if isinstance(text, str)]
    turns = [{"role": role, "content": text} for role, text in sides if role in SPEAKERS]
    return turns if len(turns) > 1 or len(message) == 1 else []


def _continue_reply(turns: list[Turn], turn: Turn) -> None:
    """Add a turn, joining into one reply the text and calls that the Responses API lists."""
    if "tool_calls" in turn and turns and turns[-1]["role"] == "assistant":
        calls = [*turns[-1].get("tool_calls", ()), *turn["tool_calls"]]
        turns[-1] = turns[-1] | {"tool_calls": calls}
    else:
        _append_after_reasoning(turns, turn)


def _append_after_reasoning(turns: list[Turn], turn: Turn) -> None:
    last = turns[-1] if turns else {}
    only_reasoning = last.get("reasoning") and not last["content"] and "tool_calls" not in last
    if only_reasoning and turn["role"] == "assistant":
        thoughts = filter(None, (last["reasoning"], turn.get("reasoning")))
        turns[-1] = turn | {"reasoning": "\n".join(thoughts)}
    else:
        turns.append(turn)
