"""The format with one message in each record, such as an export of a table of messages."""

from typing import Any

from curation.errors import BadInput
from curation.logs.files.field_names import first, keys_named, plain_name, usual
from curation.logs.files.json_values import decoded_cell
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.formats import chat
from curation.logs.formats.conversion import remapped
from curation.logs.formats.joining import joined
from curation.logs.formats.log_format import Drafts, LogEntries, LogFormat, Paths
from curation.logs.normalize.call_errors import any_message_failed, note_error
from curation.logs.normalize.content import holds_blocks
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.messages import CONTENT_KEYS, is_message, read_messages
from curation.logs.normalize.metadata import summed
from curation.logs.normalize.speakers import ROLE_KEYS, with_system_as_bot
from curation.logs.normalize.times import time_or_none
from curation.logs.normalize.values import identifier, number

# A message as it was logged, and what else its record says.
Row = tuple[dict[str, Any], ConversationDraft]

_THREAD = usual("conversation_id thread_id session_id chat_id dialogue_id conversation conv thread")
_ORDER = usual("turn turn_index turn_number message_index index position sequence seq")
_OF_A_MESSAGE = (
    *ROLE_KEYS,
    *CONTENT_KEYS,
    *usual("name tool_calls tool_call_id reasoning refusal"),
)
_SAYS_NO_CONVERSATION = (*_OF_A_MESSAGE, *_ORDER, *chat.TIME_NAMES, *usual("type id message_id"))


def recognises(record: dict[str, Any]) -> bool:
    is_header = not any(record.values()) and keys_named(record, ROLE_KEYS)
    return bool(is_header and keys_named(record, CONTENT_KEYS)) or is_message(record)


def _join(records: LogEntries) -> Drafts:
    def split(entry: FileEntry) -> list[tuple[object, Row]]:
        about = describe(entry.value, records.paths)
        return [(_conversation(entry, about, records.paths), (entry.value, about))]

    return joined(records, split, assemble)


def describe(row: dict[str, Any], paths: Paths) -> ConversationDraft:
    threads = keys_named(row, _THREAD)
    own = keys_named(row, (*_OF_A_MESSAGE, *_ORDER, *usual("id message_id")))
    draft = chat.describe(row, without=(*own, *threads))
    draft.id, draft.thread = None, row[threads[0]] if threads else None
    if len(threads) > 1 and (sessions := keys_named(row, ["sessionid"])):
        draft.id, draft.thread = draft.thread, row[sessions[0]]
    return remapped(draft, row, paths)


def _conversation(entry: FileEntry, about: ConversationDraft, paths: Paths) -> object:
    if key := identifier(about.id) or identifier(about.thread):
        return key
    if keys_named(entry.value, _THREAD) or {"id", "thread"} & set(dict(paths)):
        raise Unreadable("it does not say which conversation it belongs to")
    if any(plain_name(key) not in _SAYS_NO_CONVERSATION for key in entry.value):
        raise BadInput(
            f"{entry.file} has a message to a record. Say which field tells the conversations "
            "apart.",
            hint="Use --map thread=FIELD.",
        )
    return (entry.file,)


def assemble(rows: list[Row]) -> ConversationDraft:
    rows = _in_order(rows)
    drafts = [about for _, about in rows]
    draft = drafts[0]
    logged = [_with_parts(row) for row, _ in rows]
    draft.messages = with_system_as_bot(read_messages(logged), logged)
    draft.id = draft.id or draft.thread
    draft.subject = next((each.subject for each in drafts if each.subject), None)
    draft.documents = [document for each in drafts for document in each.documents]
    draft.metadata = summed([each.metadata for each in drafts])
    if any_message_failed(row for row, _ in rows):
        note_error(draft.metadata)
    return draft


def _with_parts(row: dict[str, Any]) -> dict[str, Any]:
    """Decode a message's parts and calls, which a table holds as JSON text."""
    for key in ("parts", "content", "toolInvocations"):
        if isinstance(row.get(key), str) and isinstance(listed := decoded_cell(row[key]), list):
            # A model's own answer may be a list too.
            row = row | {key: listed} if key != "content" or _are_blocks(listed) else row
    return row


def _are_blocks(listed: list[Any]) -> bool:
    return bool(listed) and all(first(each, "type") and holds_blocks([each]) for each in listed)


def _in_order(rows: list[Row]) -> list[Row]:
    """Sort messages by their numbers, or else by their times, or else leave them in file order."""
    numbers = [number(row[key]) for row, _ in rows for key in keys_named(row, _ORDER)[:1]]
    times = [time_or_none(about.timestamp) for _, about in rows]
    for places in (numbers, times):
        if len(places) == len(rows) and None not in places:
            order: list[Any] = list(places)
            return [rows[index] for index in sorted(range(len(rows)), key=order.__getitem__)]
    return rows


FORMAT = LogFormat("turns", recognises, join=_join)
