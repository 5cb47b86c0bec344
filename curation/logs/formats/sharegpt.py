"""ShareGPT: turns of `from` and `value`, with LLaMA-Factory's tool calls and preference pairs."""

from typing import Any

from curation.logs.files.field_names import objects_at
from curation.logs.formats import chat
from curation.logs.formats.log_format import LogFormat
from curation.logs.normalize.conversations import ConversationDraft


def _turns(record: dict[str, Any]) -> list[dict[str, Any]]:
    return objects_at(record, "conversations", "items")


def recognises(record: dict[str, Any]) -> bool:
    return any("from" in turn and "value" in turn for turn in _turns(record)[:1])


def convert(record: dict[str, Any]) -> ConversationDraft:
    if "items" in record and "conversations" not in record:  # The site's own name for them.
        record = record | {"conversations": record["items"]}
    if isinstance(chosen := record.get("chosen"), dict):
        record = record | {"conversations": [*_turns(record), chosen]}
    return chat.convert(record)


FORMAT = LogFormat("sharegpt", recognises, convert)
