"""Rewrites the Vercel AI SDK's messages and results, and Mastra's, as plain messages.

One UI message holds a whole turn: several steps, each with its text, calls and their results.
"""

from collections.abc import Iterable
from typing import Any

from curation.logs.files.field_names import first, objects_at
from curation.logs.files.json_values import as_text, decoded

Part = dict[str, Any]

# Parts that are for the application, and hold nothing that either side said.
_UNSAID = (
    "source",
    "source-url",
    "source-document",
    "custom",
    "reasoning-file",
    "tool-approval-request",
    "tool-approval-response",
)
_OWN = (*_UNSAID, "step-start", "steering-message", "dynamic-tool", "tool-invocation", "tool-error")
_RESULTS = ("tool-result", "tool_result")


def plain_messages(message: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Split a message of the AI SDK or Mastra by step. Return None if it needs no rewriting."""
    if stored := mastra_content(message):
        message = message | {"content": None} | stored | {"role": _mastra_role(message)}
    elif not _needs_rewriting(message):
        return None
    parts = _parts(message)
    read = [each for part in parts for each in _model_parts(part)]
    if not any(each["type"] != "step-start" for each in read):
        # The application drew the whole message from its data.
        read = [_text(as_text(part["data"])) for part in parts if "data" in part]
    attached = objects_at(message, "experimental_attachments")
    if not any(part["type"] == "file" for part in read):
        read += [{"type": "file", "mediaType": each.get("contentType")} for each in attached]
    role = message.get("role")
    return in_steps(role, read) or ([] if role == "tool" else [{"role": role, "content": ""}])


def mastra_content(message: dict[str, Any]) -> dict[str, Any]:
    """Return the content that Mastra stores, which a database holds as JSON text."""
    content = message.get("content")
    if isinstance(content, str) and '"format"' in content:
        content = decoded(content)
    is_stored = isinstance(content, dict) and content.get("format") in (2, 3) and "parts" in content
    return content if is_stored and isinstance(content, dict) else {}


def _mastra_role(message: dict[str, Any]) -> Any:
    if message.get("role") != "signal":
        return message.get("role")
    kind = first(mastra_content(message), "metadata.signal.type") or message.get("type")
    return "user" if kind in ("user", "user-message") else "system"


def _needs_rewriting(message: dict[str, Any]) -> bool:
    if message.get("toolInvocations") or message.get("experimental_attachments"):
        return True
    if isinstance(parts := message.get("parts"), list):
        # Version 4 repeats the text in `content`, and has the reasoning only in `parts`.
        return any(_is_own(part) or _is_older_reasoning(part) for part in parts)
    content = message.get("content")
    if not isinstance(content, list):
        return False
    # A tool's data, or a model's, may be a list of objects that happen to have such a type.
    is_marked = (first(part, "toolCallId", "approvalId", "sourceType", "kind") for part in content)
    return any(mark and _is_own(part) for mark, part in zip(is_marked, content, strict=True))


def _is_older_reasoning(part: Any) -> bool:
    return first(part, "type") == "reasoning" and ("reasoning" in part or "details" in part)


def _is_own(part: Any) -> bool:
    kind = first(part, "type")
    return isinstance(kind, str) and (kind in _OWN or kind.startswith("data-") or _is_tool(part))


def _is_tool(part: Part) -> bool:
    """Whether a UI part is a tool's call, in which case its type ends with the tool's name."""
    kind: str = part["type"]
    if not kind.startswith("tool-") or "toolCallId" not in part:
        return kind == "dynamic-tool"
    return "state" in part or kind not in ("tool-call", "tool-result", "tool-error", *_UNSAID)


def _parts(message: dict[str, Any]) -> list[Part]:
    content = message.get("content")
    listed = message.get("parts") or (content if isinstance(content, list) else [])
    parts = [part if first(part, "type") else _text(as_text(part)) for part in listed]
    kinds = [part["type"] for part in parts]
    if "tool-invocation" not in kinds:
        invoked = objects_at(message, "toolInvocations")
        parts = _invocations(invoked) + parts
    if "reasoning" not in kinds and isinstance(message.get("reasoning"), str):
        parts.insert(0, {"type": "reasoning", "text": message["reasoning"]})
    if not content or not isinstance(content, str):
        return parts
    if "text" in kinds and any(
        part["type"] == "tool-invocation" or _is_tool(part) for part in parts
    ):
        return parts
    return [*(part for part in parts if part["type"] != "text"), _text(content)]


def _invocations(invoked: list[Part]) -> list[Part]:
    """Make parts of the list of calls that came before version 4 had parts."""
    parts: list[Part] = []
    for number, call in enumerate(invoked):
        if number and call.get("step") != invoked[number - 1].get("step"):
            parts.append({"type": "step-start"})
        parts.append({"type": "tool-invocation", "toolInvocation": call})
    return parts


def _model_parts(part: Part) -> list[Part]:
    kind = part["type"]
    if kind == "tool-invocation" and first(part, "toolInvocation", "toolName"):
        return _call_and_result(part.get("toolInvocation", part))
    if _is_tool(part):
        return _call_and_result({"toolName": kind.removeprefix("tool-")} | part)
    if kind == "tool-error":
        return [_result(part, "error-text", first(part, "error.message", "error"))]
    if kind == "error":
        return [_text(f"Error: {as_text(first(part, 'error.message', 'error', 'errorText'))}")]
    if _is_older_reasoning(part) and not first(part, "text", "reasoning"):
        return [{"type": kind, "text": each.get("text")} for each in objects_at(part, "details")]
    return [] if kind in _UNSAID or kind.startswith("data-") else [part]


def _call_and_result(part: Part) -> list[Part]:
    call = {
        "type": "tool-call",
        "toolCallId": part.get("toolCallId"),
        "toolName": part.get("toolName"),
        "input": first(part, "input", "args", "rawInput"),
    }
    state, value = part.get("state"), part.get("output", part.get("result"))
    if state == "output-error" or part.get("isError") is True:
        return [call, _result(part, "error-text", part.get("errorText") or value)]
    if state == "output-denied":
        denial = {"type": "execution-denied", "reason": first(part, "approval.reason")}
        return [call, _result(part, "text", "") | {"output": denial}]
    has_ended = state in ("result", "output-available") or value is not None
    return [call, _result(part, "json", value)] if has_ended else [call]


def _result(call: Part, kind: str, value: Any) -> Part:
    return {
        "type": "tool-result",
        "toolCallId": call.get("toolCallId"),
        "toolName": call.get("toolName"),
        "output": {"type": kind, "value": value},
    }


def _text(text: str) -> Part:
    return {"type": "text", "text": text}


def in_steps(role: Any, parts: Iterable[Part]) -> list[dict[str, Any]]:
    """Make messages of one turn's parts, so that each result stands before what was said of it."""
    messages: list[dict[str, Any]] = []
    said: list[Part] = []
    results: list[Part] = []

    def end_step() -> None:
        for speaker, content in ((role, said), ("tool", results)):
            if content:
                messages.append({"role": speaker, "content": content.copy()})
                content.clear()

    for part in parts:
        kind = part.get("type")
        if kind in _RESULTS:
            results.append(part)
        elif kind == "step-start":
            end_step()
        elif kind == "steering-message":  # The user wrote while the agent was at work.
            end_step()
            messages.append({"role": "user", "content": part.get("parts")})
        else:
            # The AI SDK keeps a result with its call, so the next call may be a parallel one.
            if results and kind != "tool-call":
                end_step()
            said.append(part)
    end_step()
    return messages


def is_result(value: Any) -> bool:
    """Whether a value is what `generateText` or `generateObject` returns, or `onFinish` gets."""
    if not isinstance(value, dict):
        return False
    if any("finishReason" in step for step in objects_at(value, "steps")):
        return True
    has_reply = isinstance(value.get("text"), str) or "object" in value
    is_marked = not {"usage", "totalUsage", "steps", "toolCalls", "response"}.isdisjoint(value)
    return has_reply and "finishReason" in value and (is_marked or len(value) == 2)


def result_messages(result: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the messages of all of a result's steps."""
    steps = objects_at(result, "steps") or [result]
    listed = objects_at(result, "responseMessages", "response.messages") or objects_at(
        steps[-1], "response.messages"
    )
    # These have the text of a tool's error, which JSON leaves out of a step.
    if sum(each.get("role") == "assistant" for each in listed) >= len(steps):
        return listed
    parts = [part for step in steps for part in (*_step_parts(step), {"type": "step-start"})]
    last = result.get("text") or as_text(first(result, "object", "_output"))
    if last and not any(part["type"] == "text" for part in parts):
        parts.append(_text(last))
    return in_steps("assistant", parts) or [{"role": "assistant", "content": ""}]


def _step_parts(step: dict[str, Any]) -> list[Part]:
    parts = objects_at(step, "content")
    if not parts:
        thought = first(step, "reasoningText", "reasoning")
        parts = [{"type": "reasoning", "text": thought}] if thought else []
        parts += [_text(step["text"])] if step.get("text") else []
        for key, kind in (("toolCalls", "tool-call"), ("toolResults", "tool-result")):
            # Mastra wraps each in a `payload`.
            parts += [each.get("payload", each) | {"type": kind} for each in objects_at(step, key)]
    return [each for part in parts for each in _model_parts(_wrapped(part))]


def _wrapped(part: Part) -> Part:
    """Give a step's result, which is the tool's own value, the shape that a message has."""
    if part.get("type") != "tool-result":
        return part
    return _result(part, "json", part.get("output", part.get("result")))


def result_facts(result: dict[str, Any]) -> dict[str, Any]:
    """Gather what a result says of the call, under the names that providers' responses use."""
    steps = objects_at(result, "steps")
    last = steps[-1] if steps else {}
    models = ("response.modelId", "model.modelId", "modelId")
    return {
        "model": first(result, *models) or first(last, *models),
        "usage": first(result, "totalUsage", "usage") or _total_usage(steps),
        "finishReason": first(result, "finishReason") or first(last, "finishReason"),
        "error": result.get("error"),
    }


def _total_usage(steps: list[dict[str, Any]]) -> dict[str, int]:
    total: dict[str, int] = {}
    for step in steps:
        for name, count in (first(step, "usage") or {}).items():
            if isinstance(count, int):
                total[name] = total.get(name, 0) + count
    return total
