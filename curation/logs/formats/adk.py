"""Google's Agent Development Kit: sessions, their events one by one, and recorded eval sets."""

from typing import Any, NamedTuple

from curation.logs.files.field_names import first, object_at, objects_at, plain_name, respelled
from curation.logs.files.json_values import as_text
from curation.logs.files.records import FileEntry
from curation.logs.formats.gemini import grounding
from curation.logs.formats.joining import joined
from curation.logs.formats.log_format import Drafts, LogEntries, LogFormat
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.messages import read_messages
from curation.logs.normalize.metadata import known, response_facts, scalars, summed
from curation.logs.normalize.times import time_or_none

Event = dict[str, Any]


class _Share(NamedTuple):
    """The events that one record has, and what it says of their session."""

    session: dict[str, Any]
    events: list[Event]


def _get(fields: Any, name: str) -> Any:
    """The web interface writes camelCase, and the command line and the databases snake_case."""
    items = fields.items() if isinstance(fields, dict) else ()
    return next((each for key, each in items if plain_name(key) == plain_name(name)), None)


def recognises(record: dict[str, Any]) -> bool:
    if isinstance(record.get("events"), list):
        return _get(record, "app_name") is not None or any(map(_is_event, record["events"][:3]))
    return _is_event(_event_in(record)) or any(_get(case, "eval_id") for case in _cases(record))


def _is_event(event: Any) -> bool:
    return bool(first(event, "author")) and _get(event, "invocation_id") is not None


def _event_in(row: dict[str, Any]) -> Event:
    row = respelled(row, "event_data", "author", "content", "timestamp", "partial")
    return row | object_at(row, "event_data")


def _cases(record: dict[str, Any]) -> list[dict[str, Any]]:
    return objects_at(record, "eval_cases", "evalCases")


def _join(records: LogEntries) -> Drafts:
    return joined(records, _split, _assemble)


def _split(entry: FileEntry) -> list[tuple[object, _Share]]:
    record, place = entry.value, (entry.file, entry.line, entry.item)
    if cases := _cases(record):
        return [((place, number), _recorded(case)) for number, case in enumerate(cases)]
    if "events" in record:
        return [(place, _Share(record, objects_at(record, "events")))]
    named = {key: _get(record, key) for key in ("session_id", "user_id", "app_name")}
    group = tuple(map(as_text, named.values())) if named["session_id"] else entry.file
    return [(group, _Share(named | {"id": named["session_id"]}, [_event_in(record)]))]


def _recorded(case: dict[str, Any]) -> _Share:
    """Turn a case's invocations back into the events that they were recorded from."""
    events: list[Event] = []
    for turn in objects_at(case, "conversation"):
        between = _get(turn, "intermediate_data")
        listed = {"function_call": "tool_uses", "function_response": "tool_responses"}
        parts = [
            [{kind: each} for each in _get(between, key) or ()] for kind, key in listed.items()
        ]
        parts += [own for _, own in _get(between, "intermediate_responses") or ()]
        asked = {"author": "user", "content": _get(turn, "user_content")}
        events.append(asked | {"timestamp": _get(turn, "creation_timestamp") or None})
        events += [{"content": {"parts": own}} for own in parts]
        events += [*(_get(between, "invocation_events") or ())]
        events.append({"content": _get(turn, "final_response")})
    return _Share((_get(case, "session_input") or {}) | {"id": _get(case, "eval_id")}, events)


def _assemble(shares: list[_Share]) -> ConversationDraft:
    session = shares[0].session
    events = [event for share in shares for event in share.events if not _is_partial(event)]
    times = [time_or_none(event.get("timestamp")) for event in events]
    if len(shares) > 1 and None not in times:  # A table's rows come in any order.
        order: list[Any] = list(times)
        events = [events[index] for index in sorted(range(len(events)), key=order.__getitem__)]
    current = _after_rewinds(events)
    agents = {event.get("author") for event in current if _parts(event)} - {"user", None}
    messages = [_message(event, is_named=len(agents) > 1) for event in current if _parts(event)]
    return ConversationDraft(
        messages=read_messages(messages),
        id=session.get("id"),
        timestamp=first(events[0], "timestamp") if events else None,
        thread=session.get("id"),
        subject=_get(session, "user_id"),
        documents=[each for event in current for each in grounding(event)],
        metadata=known(app_name=_get(session, "app_name"))
        | summed([_facts(event) for event in events]),
    )


def _is_partial(event: Event) -> bool:
    """Whether it is a piece of a streamed reply, which a later event repeats whole."""
    return as_text(event.get("partial")).lower() in ("true", "1", "t")


def _after_rewinds(events: list[Event]) -> list[Event]:
    kept: list[Event] = []
    for event in events:
        undone = _get(event.get("actions"), "rewind_before_invocation_id")
        ids = [_get(each, "invocation_id") for each in kept] if undone else []
        kept = kept[: ids.index(undone)] if undone in ids else kept
        kept.append(event)
    return kept


def _parts(event: Event) -> list[Any]:
    spoken = (_get(event, f"{side}_transcription") for side in ("input", "output"))
    texts = [{"text": each["text"]} for each in spoken if first(each, "text")]
    return objects_at(object_at(event, "content"), "parts") or texts


def _message(event: Event, *, is_named: bool) -> dict[str, Any]:
    """The author says who spoke. The content's own role is `user` for an agent's tool results."""
    if event.get("author") == "user" or _get(event, "input_transcription"):
        return {"role": "user", "parts": _parts(event)}
    return {"role": "assistant", "parts": _parts(event), "name": is_named and event.get("author")}


def _facts(event: Event) -> dict[str, Any]:
    usage = object_at(event, "usageMetadata", "usage_metadata")
    error = _get(event, "error_message") or _get(event, "error_code")
    own = scalars(object_at(event, "customMetadata", "custom_metadata"))
    return own | response_facts(event | {"usage": usage, "error": error})


FORMAT = LogFormat("adk", recognises, join=_join)
