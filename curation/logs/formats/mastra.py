"""Mastra's stored messages, as rows of its table or as the list that its memory returns."""

from typing import Any

from curation.logs.files.field_names import first, objects_at, respelled
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.formats import turns
from curation.logs.formats.joining import joined
from curation.logs.formats.log_format import Drafts, LogEntries, LogFormat
from curation.logs.normalize.ai_sdk import mastra_content
from curation.logs.normalize.values import identifier

_FIELDS = ("role", "content", "threadId", "resourceId", "type", "createdAtZ")
_LEFT_OUT = ("resourceId", "type", "createdAtZ")


def recognises(record: dict[str, Any]) -> bool:
    message = _messages(record)[0]
    if "role" not in message or not message.get("threadId"):
        return False
    # The first version's messages are the AI SDK's, and differ from others' only in these fields.
    return bool(mastra_content(message)) or (
        "messages" not in record and "resourceId" in message and "type" in message
    )


def _messages(record: dict[str, Any]) -> list[dict[str, Any]]:
    return [respelled(each, *_FIELDS) for each in objects_at(record, "messages") or [record]]


def _join(records: LogEntries) -> Drafts:
    def split(entry: FileEntry) -> list[tuple[object, turns.Row]]:
        rows = [_row(message, entry.value, records) for message in _messages(entry.value)]
        return [
            (identifier(about.id) or identifier(about.thread), (row, about)) for row, about in rows
        ]

    return joined(records, split, turns.assemble)


def _row(message: dict[str, Any], record: dict[str, Any], records: LogEntries) -> turns.Row:
    row = {key: value for key, value in message.items() if key not in _LEFT_OUT}
    about = turns.describe(row, records.paths)
    if not (about.id or about.thread):
        raise Unreadable("it does not say which conversation it belongs to")
    about.subject = about.subject or message.get("resourceId") or first(record, "thread.resourceId")
    if "messages" in record:
        about.id = about.id or record.get("id")
    return row | {"type": message.get("type")}, about


FORMAT = LogFormat("mastra", recognises, join=_join)
