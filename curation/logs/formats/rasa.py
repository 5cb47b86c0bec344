"""Rasa's trackers, and their events as a broker or the SQL tracker store holds them."""

from bisect import bisect_right
from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

from curation.logs.files.field_names import first, object_at, objects_at, respelled
from curation.logs.files.json_values import as_text
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.formats.joining import joined
from curation.logs.formats.log_format import BAD_RECORD, Drafts, LogEntries, LogFormat
from curation.logs.normalize.content import Turn
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.messages import are_messages
from curation.logs.normalize.metadata import known
from curation.logs.normalize.times import time_or_none

Event = dict[str, Any]


class _Share(NamedTuple):
    """The events that one record has of one session."""

    sender: Any
    events: list[Event]


def recognises(record: dict[str, Any]) -> bool:
    if events := objects_at(record, "events"):
        has_mark = not {"sender_id", "conversation_id", "latest_message"}.isdisjoint(record)
        is_tracker = has_mark and not are_messages(record.get("messages"))
        return is_tracker and any(each.get("event") in ("user", "action") for each in events)
    event = _event_in(row := _row(record))
    return "sender_id" in row and "timestamp" in event and isinstance(event.get("event"), str)


def _row(record: dict[str, Any]) -> dict[str, Any]:
    return respelled(record, "sender_id", "type_name", "data")


def _event_in(row: dict[str, Any]) -> Event:
    if isinstance(row.get("event"), dict):  # As MongoDB's flattened events are.
        return object_at(row, "event")
    return object_at(row, "data") if "type_name" in row else row


def _join(records: LogEntries) -> Drafts:
    starts = _session_starts(records)

    def split(entry: FileEntry) -> list[tuple[object, _Share]]:
        record = _row(entry.value)
        if (
            sender := first(record, "sender_id", "conversation_id")
        ) is None and "events" not in record:
            raise Unreadable("it does not say which conversation it belongs to")
        if "events" in record:
            sessions = enumerate(_sessions(objects_at(record, "events")))
            return [
                ((entry.file, entry.line, entry.item, n), _Share(sender, s)) for n, s in sessions
            ]
        event = _event_in(record)
        session = bisect_right(starts.get(as_text(sender), ()), _time(event))
        return [((as_text(sender), session), _Share(sender, [event]))]

    return joined(records, split, _assemble)


def _session_starts(records: LogEntries) -> dict[str, list[float]]:
    """Find when each sender's sessions began, since single events may come in any order."""
    starts = defaultdict(list)
    for entry in records.entries():
        with suppress(*BAD_RECORD):
            row = _row(entry.value) if isinstance(entry, FileEntry) else {}
            if _starts_session(event := _event_in(row)):
                starts[as_text(row["sender_id"])].append(_time(event))
    return {sender: sorted(times) for sender, times in starts.items()}


def _starts_session(event: Event) -> bool:
    return event.get("event") == "session_started"


def _time(event: Event) -> float:
    time = time_or_none(event.get("timestamp"))
    return time.timestamp() if time else 0


def _sessions(events: list[Event]) -> list[list[Event]]:
    sessions: list[list[Event]] = [[]]
    for event in events:
        if _starts_session(event):
            sessions.append([])
        sessions[-1].append(event)
    return sessions


def _assemble(shares: list[_Share]) -> ConversationDraft | None:
    events = [event for share in shares for event in share.events]
    if len(shares) > 1:
        events.sort(key=_time)
    spoken = [event for event in events if _is_spoken(event)]
    if not spoken:
        return None
    messages = [_message(event) for event in spoken]
    asked = [event for event in spoken if event["event"] == "user"] or spoken
    if not any(event["event"] == "bot" for event in spoken) and any(map(_is_reply, events)):
        raise Unreadable("it has the names of the bot's responses, but not their text")
    # The sender is often a phone number or an account, so it does not become the id.
    return ConversationDraft(
        messages=messages,
        timestamp=spoken[0].get("timestamp"),
        thread=shares[0].sender,
        subject=shares[0].sender,
        metadata=known(
            intent=first(asked[0], "parse_data.intent.name"),
            channel=asked[0].get("input_channel"),
            model=first(spoken[-1], "metadata.model_name", "metadata.model_id"),
        ),
    )


def _is_spoken(event: Event) -> bool:
    if event.get("event") == "user":
        return event.get("text") != "/session_start"
    return event.get("event") == "bot"


def _is_reply(event: Event) -> bool:
    return event.get("event") == "action" and as_text(event.get("name")).startswith("utter_")


def _message(event: Event) -> Turn:
    if event["event"] == "user":
        intent = first(event, "parse_data.intent.name")
        return {"role": "user", "content": as_text(event.get("text") or (intent and f"/{intent}"))}
    shown = object_at(event, "data")
    buttons = [*objects_at(shown, "buttons"), *objects_at(shown, "quick_replies")]
    lines = [
        as_text(event.get("text")),
        "[image]" * bool(shown.get("image")),
        *(as_text(shown.get(key) or None) for key in ("attachment", "elements", "custom")),
        " ".join(f"[{as_text(first(each, 'title', 'payload'))}]" for each in buttons),
    ]
    return {"role": "assistant", "content": "\n".join(filter(None, lines))}


FORMAT = LogFormat("rasa", recognises, join=_join)
