"""Reads an application's output in any provider's shape, so that checks can evaluate it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from curation.logs.files.field_names import first, objects_at, plain_name, usual
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.records import Unreadable
from curation.logs.normalize.content import is_item, read_content, tool_call
from curation.logs.normalize.messages import read_messages, read_reply, speaker_of
from curation.logs.normalize.payloads import is_choice
from curation.logs.normalize.reasoning import may_hold_reasoning, split_answer, without_reasoning
from curation.model.tool_results import calls_with_results, reports_failure

_BODY_FIELDS = frozenset({"content", "parts", "tool_calls", "function_call", "refusal"})
# Bedrock, Ollama and one choice of a completion hold the reply under `message`, beside these.
_ENDINGS = frozenset({"done", "finish_reason", "stopReason"})
_PROVIDERS_FIELD = re.compile(
    r"(\w*id|object|type|role|name|model\w*|provider|create\w*|\w*reason(ing)?\w*|thinking|status"
    r"|\w*usage\w*|\w*metadata|\w*fingerprint|servicetier|stopsequence|prompt\w*|\w*kwargs"
    r"|\w*logprobs|sdk\w*|\w*(tool|function)\w*|annotations|citations|context|metrics|timings"
    r"|choices|candidates|message|output|response|content|parts|refusal|audio|lc)"
)
_REASON_KEYS = usual("finish_reason stop_reason done_reason")
_FINISHED = usual("stop end_turn stop_sequence complete completed end eos eos_token 1")
_CALLING = usual("tool_calls tool_call tool_use function_call")
_UNDER_WAY = usual("incomplete in_progress queued pending cancelled failed")
_NO_NAME = re.compile(r"[({\[<=]|\A\s*\Z")


class Reply(NamedTuple):
    """What an application said, and which tools it called.

    `said` is text or the application's own JSON. `calls` is None if the output does not show them.
    `aside` is text outside the answer that a user may still have been shown. `wrappers` are the
    provider's objects around the answer, which say how it ended.
    """

    said: Any
    calls: list[dict[str, Any]] | None = None
    aside: tuple[str, ...] = ()
    wrappers: tuple[dict[str, Any], ...] = ()


def reply_in(output: Any) -> Reply:
    """Read an output. Raises `Unreadable` for a message that is not understood in full."""
    value = decoded(output)
    if not isinstance(value, dict | list):
        if not isinstance(value, str) or not may_hold_reasoning(value):
            return Reply(output)
        answer, before = split_answer(value)
        return Reply(answer, aside=(before,) if before else ())
    messages = _messages_in(value)
    if messages is None:
        return _own_json(output, value)
    reply = _read(messages)
    # An object in place of the content might be a tool call in an unknown shape.
    is_data = any(isinstance(each.get("content"), dict) for each in messages)
    outer = [value] if isinstance(value, dict) else []
    is_marked = first(value, "object") in ("response", "chat.completion")
    beside = (
        as_text(field)
        for each in ([] if is_marked else outer)
        for key, field in each.items()
        if isinstance(field, str | dict | list) and not _PROVIDERS_FIELD.fullmatch(plain_name(key))
    )
    return Reply(
        reply.said,
        None if is_data and not reply.calls else reply.calls,
        (*reply.aside, *beside),
        (
            *outer,
            *objects_at(value, "choices", "candidates"),
            *filter(_is_assistant_message, messages),
        ),
    )


def why_unfinished(wrappers: list[dict[str, Any]], *, has_calls: bool) -> str:
    """Say why a reply is incomplete, if it is. An unknown finish reason counts as incomplete."""
    for wrapper in wrappers:
        if len(objects_at(wrapper, "choices", "candidates")) > 1:
            return "the reply has several choices; give each as an attempt of its own"
        if wrapper.get("done") is False or plain_name(str(wrapper.get("status"))) in _UNDER_WAY:
            return "the reply was not finished"
        inner = first(wrapper, "response_metadata", "kwargs.response_metadata")
        for key, value in [*wrapper.items(), *(inner.items() if isinstance(inner, dict) else ())]:
            # vLLM adds the token that stopped it as a choice's `stop_reason`.
            is_token = key == "stop_reason" and "finish_reason" in wrapper
            if value and not is_token and plain_name(key) in _REASON_KEYS:
                reason = plain_name(str(value)).removeprefix("finishreason")
                if reason in _CALLING and not has_calls:
                    return "the reply ended for a tool call, and shows none"
                if reason not in (*_FINISHED, *_CALLING):
                    return "the reply was cut off or blocked before its end"
    return ""


def calls_in(listed: Any) -> Any:
    """Read a line's own `tool_calls` as names and arguments. The rest is left to validation."""
    if not isinstance(listed, list):
        return listed
    calls = [decoded(each) for each in listed]
    if any(isinstance(each, str) and _NO_NAME.search(each) for each in calls):
        raise Unreadable("has a tool call that is neither a tool's name nor an object")
    return [_call_in(each) if isinstance(each, dict) else each for each in calls]


def _own_json(output: Any, value: Any) -> Reply:
    """Keep an application's own JSON as written, unless a string in it begins with reasoning."""
    answer = without_reasoning(value)
    pieces = answer if isinstance(answer, list) else ()
    texts = [text for each in pieces if isinstance(text := first(each, "text") or each, str)]
    said = output if answer == value else as_text(answer) if isinstance(output, str) else answer
    return Reply(said, aside=("".join(texts),) if len(texts) > 1 else ())


def _call_in(call: dict[str, Any]) -> dict[str, Any]:
    in_a_block = read_content(call).calls
    function: dict[str, Any] = (in_a_block[0] if in_a_block else tool_call(call))["function"]
    return function | _ending_of(call) if function["name"] else {}


def _ending_of(call: dict[str, Any]) -> dict[str, Any]:
    return {"failed": reports_failure(call)} | {k: call[k] for k in ("result",) if k in call}


def _read(messages: list[dict[str, Any]]) -> Reply:
    turns = [turn for turn in read_reply(messages) if turn["role"] == "assistant"]
    calls = [call["function"] for turn in turns for call in turn.get("tool_calls", ())]
    if calls and len(messages) > 1:
        ended = calls_with_results(read_messages(messages))
        if len(ended) == len(calls) and any(each["result"] is not None for each in ended):
            calls = [call | _ending_of(each) for call, each in zip(calls, ended, strict=True)]
    if not all(call["name"] for call in calls):
        raise Unreadable("has a tool call without a name")
    texts = [split_answer(turn["content"]) for turn in turns]
    said = "\n".join(answer for answer, _ in texts if answer)
    return Reply(said, calls, tuple(before for _, before in texts if before))


def _messages_in(value: Any) -> list[dict[str, Any]] | None:
    """Find a reply's messages. None for an application's own JSON, even if it has a `role`."""
    if isinstance(value, list):
        return _messages_listed(value)
    if not isinstance(value, dict):
        return None
    if _is_assistant_message(value):
        return [value]
    _refuse_a_stream(value)
    choices = first(value, "choices", "candidates")
    if isinstance(choices, list) and is_choice(choices[0]):
        message = first(choices[0], "message", "content")
        if isinstance(message, dict):
            return [{"role": "assistant"} | message]
        if message is None:
            return [_assistant(choices[0].get("text"))]
    if _is_unanswered(value):
        return []
    if "reasoning_content" in value and "content" in value:
        return [{"role": "assistant"} | value]
    if value.keys() >= {"model", "response", "done"}:  # Ollama's `generate`.
        return [_assistant(value["response"])]
    if value.get("object") == "response":
        return _messages_listed(value.get("output") or []) or []
    if value.keys() == {"message"} or not _ENDINGS.isdisjoint(value):
        return _messages_in(first(value, "output", "message"))
    return None


def _is_unanswered(value: dict[str, Any]) -> bool:
    """Whether it is a provider's reply with no choices, as when the prompt was blocked."""
    marks = ("promptFeedback", "prompt_feedback", "usageMetadata", "usage_metadata")
    is_marked = value.get("object") == "chat.completion" or first(value, *marks) is not None
    lacks_choice = any(key in value and not value[key] for key in ("choices", "candidates"))
    is_bare = all(_PROVIDERS_FIELD.fullmatch(plain_name(key)) for key in value)
    has_answer = first(value, "message", "output", "response", "content", "parts") is not None
    return (is_marked or lacks_choice) and is_bare and not has_answer


def _refuse_a_stream(value: dict[str, Any]) -> None:
    has_delta = any("delta" in each for each in objects_at(value, "choices") if "index" in each)
    kind = as_text(value.get("object") or value.get("type"))
    if has_delta or kind in ("chat.completion.chunk", "content_block_delta", "text-delta"):
        raise Unreadable("is a stream of pieces; give the whole reply")


def _messages_listed(values: list[Any]) -> list[dict[str, Any]] | None:
    """Read a list of one reply's messages, items or blocks. None for a whole dialogue."""
    if not all(isinstance(each, dict) for each in values):
        return None
    for each in values:
        _refuse_a_stream(each)
    if any(speaker_of(each) in ("user", "system") for each in values):
        return None
    if any(map(_is_assistant_message, values)):
        return values
    if any(speaker_of(each) == "assistant" and first(each, "call_id", "id") for each in values):
        return values  # The items of OpenAI's Responses API.
    blocks = read_content([each for each in values if "type" in each or "thought" in each])
    return [_assistant(values)] if blocks.calls or blocks.reasoning else None


def _is_assistant_message(value: dict[str, Any]) -> bool:
    if "lc" in value or value.get("type") in ("ai", "AIMessageChunk"):  # LangChain's.
        return speaker_of(value) == "assistant"
    return value.get("role") in ("assistant", "model") and not _BODY_FIELDS.isdisjoint(value)


def _assistant(content: Any) -> dict[str, Any]:
    return {"role": "assistant", "content": content}


_LISTS_CALLS = re.compile(
    r"(tool|function)s?(calls?|called|uses?|used|invocations?|results?|responses?)|executedtools"
)
_IS_A_CALL = re.compile(r"tool(?!tip).*|function|\w*(call|tooluse|toolresult)")
_DEFINITIONS = ("tools", "functions", "toolchoice", "toolconfig")
_ARGUMENTS = frozenset({"arguments", "args", "parameters"})
# A server without a parser for the model's template leaves the call in the text.
_WRITTEN = re.compile(
    r"<[|｜]?(\w+:)?(tool.?(call|use)|function.?call|function=|python_tag|invoke )"
    r"|\[TOOL_CALLS\]|to=functions\.",
    re.IGNORECASE,
)


def traces_in_line(line: dict[str, Any]) -> Iterator[str]:
    """Find every sign that an output called a tool, even in shapes that are not understood.

    It yields each tool's name or, if that cannot be read, all the text that might name it. The
    line's other fields are ignored, since they may hold the input's earlier calls.
    """
    for key, value in line.items():
        if key == "output" or _lists_calls(key):
            yield from _traces(value, _lists_calls(key))


def _lists_calls(key: str) -> bool:
    return bool(_LISTS_CALLS.fullmatch(plain_name(key)))


def _traces(value: Any, is_call: bool = False) -> Iterator[str]:
    value = decoded(value)
    if not value:
        return
    if isinstance(value, str):
        if is_call or _WRITTEN.search(value):
            yield value
    elif isinstance(value, list):
        are_blocks = any(isinstance(each, dict) and each.get("type") == "text" for each in value)
        for each in value:
            is_named_block = are_blocks and isinstance(each, dict) and "name" in each
            yield from _traces(each, is_call or is_named_block)
    elif isinstance(value, dict):
        kind = plain_name(as_text(value.get("type") or value.get("role"))[:60])
        has_arguments = "name" in value and not _ARGUMENTS.isdisjoint(value)
        if is_call or has_arguments or _IS_A_CALL.fullmatch(kind):
            name = tool_call(value)["function"]["name"]
            if not name and is_item(value) and "id" in value:  # A tool that OpenAI runs itself.
                name = value["type"].removesuffix("_call")
            is_result = kind == "tool" or kind.endswith("result")
            # What a tool returned may mention any other tool.
            yield as_text(value) if name.endswith(".parallel") or not (name or is_result) else name
            return
        for key, each in value.items():
            if plain_name(key) not in _DEFINITIONS:
                yield from _traces(each, _lists_calls(key))
