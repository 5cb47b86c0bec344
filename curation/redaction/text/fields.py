"""Lists every text of a conversation, and rebuilds the conversation from such a list."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from curation.model.comparison import SYSTEM_FIELDS
from curation.model.conversation import Document, Message, ToolCall, Transcript

T = TypeVar("T", bound=Transcript)

# Where a text stands, for the few rules that hold only there.
METADATA, COMMENT = "metadata", "comment"
USER_TURN, ASSISTANT_TURN = "user's turn", "assistant's turn"


@dataclass(frozen=True, slots=True)
class Text:
    """One text. `key` acts as its JSON key, and `asked` holds the assistant's turns before it.

    `system_keys` are the keys in it whose values name a system, as a comparison's metadata has.
    """

    text: str = field(repr=False)
    key: str = ""
    asked: tuple[str, ...] = field(default=(), repr=False)
    within: str = ""
    system_keys: tuple[str, ...] = ()


_Rewrite = Callable[[Text], str]
_OPEN_QUESTIONS = 4


def texts_of(transcript: Transcript) -> list[Text]:
    texts: list[Text] = []

    def collect(text: Text) -> str:
        texts.append(text)
        return text.text

    _rewritten(transcript, collect)
    return texts


def with_texts(transcript: T, texts: Iterable[str]) -> T:
    """Put back texts in the order of `texts_of`. The id is not among them."""
    remaining = iter(texts)
    return _rewritten(transcript, lambda _: next(remaining))


def _rewritten(transcript: T, rewrite: _Rewrite) -> T:
    messages = []
    asked: tuple[str, ...] = ()
    for message in transcript.messages:
        messages.append(_message(message, asked if message.role == "user" else (), rewrite))
        if message.role == "assistant" and message.content:
            asked = (*asked[-_OPEN_QUESTIONS:], message.content)
    changes: dict[str, Any] = {
        "messages": tuple(messages),
        "documents": tuple(_document(document, rewrite) for document in transcript.documents),
        "tools": tuple(_json(tool, rewrite) for tool in transcript.tools),
    }
    if metadata := getattr(transcript, "metadata", None):
        system_keys = tuple(SYSTEM_FIELDS.values()) if transcript.is_comparison else ()
        changes["metadata"] = _json(metadata, rewrite, METADATA, system_keys)
    return transcript.model_copy(update=changes)


def _message(message: Message, asked: tuple[str, ...], rewrite: _Rewrite) -> Message:
    name_key = "speaker" if message.role == "user" else ""
    within = {"user": USER_TURN, "assistant": ASSISTANT_TURN}.get(message.role, "")
    changes = {
        "reasoning": message.reasoning and rewrite(Text(message.reasoning)),
        "content": message.content and rewrite(Text(message.content, "", asked, within)),
        "name": message.name and rewrite(Text(message.name, name_key)),
        "tool_calls": tuple(_tool_call(call, rewrite) for call in message.tool_calls),
        "tool_call_id": message.tool_call_id and rewrite(Text(message.tool_call_id, "id")),
    }
    return message.model_copy(update=changes)


def _tool_call(call: ToolCall, rewrite: _Rewrite) -> ToolCall:
    changes = {
        "name": rewrite(Text(call.function.name)),
        "arguments": rewrite(Text(call.function.arguments)),
    }
    function = call.function.model_copy(update=changes)
    return call.model_copy(update={"id": rewrite(Text(call.id, "id")), "function": function})


def _document(document: Document, rewrite: _Rewrite) -> Document:
    changes = {
        "id": rewrite(Text(document.id, "id")),
        "title": document.title and rewrite(Text(document.title)),
        "text": rewrite(Text(document.text)),
    }
    return document.model_copy(update=changes)


def _json(
    value: Any, rewrite: _Rewrite, within: str = "", system_keys: tuple[str, ...] = ()
) -> Any:
    before = json.dumps(value, ensure_ascii=False)
    after = rewrite(Text(before, within=within, system_keys=system_keys))
    return value if after == before else json.loads(after, object_pairs_hook=_keeping_all)


def _keeping_all(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object and keep repeated keys, since redaction can make two keys equal."""
    kept: dict[str, Any] = {}
    for place, (key, value) in enumerate(pairs, start=1):
        kept[f"{key} ({place})" if key in kept else key] = value
    return kept
