"""Reads a message's content in any provider's blocks: text, reasoning, tool calls and results."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from curation.logs.files.field_names import first, plain_name, usual
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.records import Unreadable

# The fields of a `Message`. They stay a dict until the whole conversation is validated at once.
Turn = dict[str, Any]

_TEXT = usual("text input_text output_text summary_text refusal user-prompt system-prompt")
_REASONING = usual("thinking reasoning reasoning_text redacted_thinking reasoning_content")
_CALL = usual("tool_use tool_call function_call server_tool_use mcp_tool_use server_tool_call")
_RESULT = usual("tool_call_response function_response tool-return server_tool_call_response")
# Gemini's own tools, and the blocks in which Bedrock wraps a text.
_BUILT_IN = usual("executable_code code_execution_result tool_response")
_WRAPPING = usual("guard_content citations_content cache_point")
_MEDIA = {
    "image": usual("image image_url input_image image_file output_image computer_screenshot"),
    "audio": usual("audio input_audio output_audio audio_url"),
    "video": usual("video video_url input_video"),
    "file": usual("file input_file document blob uri media binary inline_data file_data"),
}
_MEDIUM_OF = {kind: medium for medium, kinds in _MEDIA.items() for kind in kinds}
_KNOWN = frozenset({*_TEXT, *_REASONING, *_CALL, *_RESULT, *_MEDIUM_OF, "toolresult", "json"})
_KNOWN_KEYS = _KNOWN | {*_BUILT_IN, *_WRAPPING}
# What Gemini notes beside the one key that holds a part.
_BESIDE_A_PART = re.compile("thought(signature)?|index|mediaresolution|(part|video)metadata")


@dataclass(slots=True)
class Content:
    texts: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)
    results: list[Turn] = field(default_factory=list)
    separator: str = "\n"

    @property
    def text(self) -> str:
        return self.separator.join(text for text in self.texts if text)


def read_content(value: Any) -> Content:
    content = Content()
    blocks = value if isinstance(value, list) else [value]
    if holds_blocks(blocks) or all(isinstance(block, str) for block in blocks):
        for block in blocks:
            _add_block(content, block)
    else:
        content.texts.append(as_text(value))
    return content


def read_whole_content(value: Any) -> Content:
    """Read a reply for checks, refusing any unknown block because it might be a tool call.

    Text blocks are joined without a separator, since providers split a sentence at each citation.
    """
    blocks = value if isinstance(value, list) else []
    if not all(isinstance(block, str) or _kind_of(block) for block in blocks):
        raise Unreadable("has a content block of a kind that Goldsift does not know")
    content = read_content(value)
    content.separator = ""
    return content


def bare_part(part: Any) -> Any:
    """Drop the fields beside a part of Gemini's, which gains new ones with each version."""
    if not isinstance(part, dict) or len(part) < 2 or "type" in part or "part_kind" in part:
        return part
    held = {
        k: each for k, each in part.items() if each is not None and plain_name(k) in _KNOWN_KEYS
    }
    return held | {"thought": part.get("thought")} if len(held) == 1 else part


def bare_block(block: Any) -> Any:
    """Do the same for a block of Bedrock's. Its other kinds are too like data to be told by key."""
    is_of_bedrock = isinstance(block, dict) and (
        isinstance(block.get("text"), str) or "toolUse" in block or "toolResult" in block
    )
    return bare_part(block) if is_of_bedrock else block


def holds_blocks(values: list[Any]) -> bool:
    return any(map(_kind_of, values))


def text_in(value: Any) -> str:
    return value if isinstance(value, str) else read_content(value).text


def _kind_of(block: Any) -> str:
    """Return a block's kind, or an empty string for an object that is only data."""
    if not isinstance(block, dict):
        return ""
    if isinstance(stated := first(block, "type", "part_kind"), str):
        kind = plain_name(stated)
        return kind if kind in _KNOWN else "toolresult" * kind.endswith("toolresult")
    # Gemini and Bedrock name the kind by the block's one key.
    keys = [plain_name(key) for key, each in block.items() if each is not None]
    kinds = [key for key in keys if not _BESIDE_A_PART.fullmatch(key)]
    if not kinds and "thoughtsignature" in keys:
        return "text"  # A stream may end with a signature for no text.
    has_object = any(isinstance(each, dict) for each in block.values())
    return (
        kinds[0] if len(kinds) == 1 and kinds[0] in (_KNOWN_KEYS if has_object else _KNOWN) else ""
    )


def _add_block(content: Content, block: Any) -> None:
    kind = _kind_of(block)
    if not kind:
        content.texts.append(as_text(block))
        return
    inner = next((each for key, each in block.items() if plain_name(key) == kind), None)
    body = inner if isinstance(inner, dict) else block
    if kind in _TEXT:
        text = as_text(first(block, "text.value", "text", "content", "refusal", "value"))
        (content.reasoning if block.get("thought") else content.texts).append(text)
    elif kind in _REASONING:
        content.reasoning.append(reasoning_in(body))
    elif kind in _CALL:
        content.calls.append(tool_call(body))
        if "result" in body:  # Inspect's block for a tool that the provider ran.
            content.results.append(tool_result(body))
    elif kind in _MEDIUM_OF:
        content.texts.append(_marker(kind, body))
    elif kind == "json":
        content.texts.append(as_text(first(block, "json", "value")))
    elif kind in _WRAPPING:
        content.texts.append(text_in(first(body, "text.text", "content", "image")))
    elif kind == "executablecode":
        content.calls.append(_code_call(body))
    elif kind == "codeexecutionresult":
        failed = as_text(body.get("outcome")).endswith(("FAILED", "EXCEEDED"))
        content.results.append(tool_result(body | {"name": "code_execution", "is_error": failed}))
    else:
        content.results.append(tool_result(body))


def _code_call(code: dict[str, Any]) -> dict[str, Any]:
    asked = {key: code[key] for key in ("language", "code") if code.get(key)}
    return tool_call({"id": code.get("id"), "name": "code_execution", "arguments": asked})


def reasoning_in(block: dict[str, Any]) -> str:
    places = ("thinking", "reasoning", "reasoningText.text", "text", "content", "summary")
    return text_in(first(block, *(("summary",) if block.get("redacted") else places)))


def _marker(kind: str, block: dict[str, Any]) -> str:
    if first(block, "source.type") == "text":  # A plain-text document is part of the prompt.
        return as_text(first(block, "source.data"))
    stated = as_text(first(block, "modality", "mime_type", "mimeType", "mediaType", "media_type"))
    medium = stated.partition("/")[0]
    return f"[{medium if medium in _MEDIA else _MEDIUM_OF[kind]}]"


def tool_call(call: dict[str, Any]) -> dict[str, Any]:
    """Convert a tool call to OpenAI's shape. Its id is empty if the log has none."""
    function = call.get("function") or call.get("custom")
    body = function if isinstance(function, dict) else call
    name = first(body, "name", "toolName", "tool_name", "function", "toolType", "tool_type")
    arguments = first(body, "arguments", "args", "input", "parameters", "action")
    return {
        "id": as_text(first(call, "call_id", "id", "toolUseId", "toolCallId", "tool_call_id")),
        "function": {"name": as_text(name), "arguments": as_text(arguments) or "{}"},
    }


def tool_result(result: dict[str, Any]) -> Turn:
    ids = ("tool_use_id", "tool_call_id", "call_id", "toolUseId", "toolCallId", "id")
    places = ("content", "output", "response", "result")
    value = next((result[key] for key in places if result.get(key) is not None), "")
    text, failed = _typed_output(value) or (_result_text(value), False)
    failed = failed or first(result, "is_error", "isError") is True
    failed = failed or result.get("status") == "error"
    return {
        "role": "tool",
        "content": marked_as_error(text) if failed else text,
        "tool_call_id": as_text(first(result, *ids)) or None,
        "name": as_text(first(result, "name", "toolName", "tool_name")) or None,
    }


def _result_text(value: Any) -> str:
    """A tool's own object may have a key such as `document`, and is no block because of that."""
    is_data = isinstance(value, dict) and "type" not in value
    return as_text(value) if is_data and _kind_of(value) not in (*_TEXT, "json") else text_in(value)


def _typed_output(output: Any) -> tuple[str, bool] | None:
    """Read the AI SDK's wrapper of a result, as its text and whether the tool failed."""
    match output:
        case {"type": "text" | "json" | "error-text" | "error-json" as kind, "value": value}:
            return as_text(value), kind.startswith("error")
        case {"type": "content", "value": list(parts)}:
            return "\n".join(map(_output_part, parts)), False
        case {"type": "execution-denied"}:
            return f"The call was denied. {as_text(output.get('reason'))}".rstrip(), True
    return None


def _output_part(part: Any) -> str:
    medium = as_text(first(part, "type")).partition("-")[0]  # As in image-data and file-url.
    return _marker(medium, part) if medium in _MEDIUM_OF else text_in(part)


def marked_as_error(text: str) -> str:
    """Start the text with "Error", because OpenAI's shape has no flag for a failed tool."""
    return text if text.lstrip()[:5].lower() == "error" else f"Error: {text}".rstrip()


_ITEM_TYPE = re.compile(r"reasoning|item_reference|compaction|mcp_\w+|\w+_call(_output)?")


def is_item(message: dict[str, Any]) -> bool:
    kind = message.get("type")
    return "role" not in message and isinstance(kind, str) and bool(_ITEM_TYPE.fullmatch(kind))


def from_item(item: dict[str, Any]) -> list[Turn]:
    kind = item["type"]
    if kind == "reasoning":
        thought = reasoning_in(item)
        return [{"role": "assistant", "content": "", "reasoning": thought}] if thought else []
    if kind.endswith("_call_output"):
        return [tool_result(item)]
    if not kind.endswith("_call"):
        return []
    asked = {key: item[key] for key in ("queries", "code") if item.get(key)}
    call = tool_call({"name": kind.removesuffix("_call"), "parameters": asked} | item)
    turns: list[Turn] = [{"role": "assistant", "content": "", "tool_calls": [call]}]
    result = "[image]" if kind == "image_generation_call" else None
    if result := result or first(item, "output", "results", "outputs", "error"):
        turns.append({"role": "tool", "content": text_in(result), "tool_call_id": call["id"]})
    return turns


def turn_key(turn: Turn) -> tuple[Any, ...]:
    """Return the parts of a message that stay the same when a client sends it back as history."""
    functions = (call["function"] for call in turn.get("tool_calls", ()))
    calls = [
        (each["name"], json.dumps(decoded(each["arguments"]), sort_keys=True)) for each in functions
    ]
    return turn["role"], turn["content"].strip(), *calls


def without_system(turns: list[Turn]) -> list[Turn]:
    """Leave out system prompts before a comparison, since many hold the time of day."""
    return [turn for turn in turns if turn["role"] != "system"]
