"""Reads a comparison from a plain record that has two replies, and names their systems."""

from collections.abc import Mapping
from typing import Any

from curation.logs.files.field_names import MISSING, follow, key_for, objects_in, steps_of
from curation.logs.files.json_values import as_text, decoded_cell
from curation.logs.files.records import Unreadable
from curation.logs.formats.replies_in_records import add_reply
from curation.logs.normalize.comparisons import compared
from curation.logs.normalize.content import Turn, turn_key
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.messages import are_messages, read_messages
from curation.logs.normalize.metadata import tidy_metadata
from curation.logs.normalize.payloads import answered
from curation.logs.normalize.transcripts import is_transcript
from curation.model.comparison import OWN_METADATA, READ_FROM, SIDES, SYSTEM_FIELDS
from curation.model.conversation import Side

_LONGEST_NAME = 100
_REPLIES = {side: f"reply_{side}" for side in SIDES}


def add_two_replies(draft: ConversationDraft, fields: dict[str, Any]) -> None:
    """Turn the draft of a record's input into the comparison of its two replies."""
    if missing := [name for name in _REPLIES.values() if name not in fields]:
        raise Unreadable(f"it has no {missing[0]}")
    asked = draft.messages
    replies = {side: _reply(fields[name], is_asked=bool(asked)) for side, name in _REPLIES.items()}
    # Sets for tuning repeat the chosen reply at the end of their messages.
    if asked and any(_ends_alike(asked, answered(each)) for each in replies.values()):
        asked = asked[:-1]
    runs = {side: ConversationDraft(list(asked), documents=draft.documents) for side in SIDES}
    for side, run in runs.items():
        add_reply(run, {}, {"output": replies[side]}, None, ())
        run.metadata = tidy_metadata(run.metadata)[0]
    both = compared(runs, {key for run in runs.values() for key in run.metadata})
    if not any(turn.get("content") or turn.get("tool_calls") for turn in both.messages):
        raise Unreadable("its input and both replies are empty")
    draft.messages, draft.documents = both.messages, both.documents
    draft.metadata = both.metadata | draft.metadata


def restore_document_sides(draft: ConversationDraft, logged: Any) -> None:
    for document, given in zip(draft.documents, objects_in(logged), strict=False):
        document["side"] = given.get("side")


def name_system(
    draft: ConversationDraft, side: Side, mapping: Mapping[str, str], default: str
) -> str:
    """Return the name of one side's system: the value at a path, or else the text as given."""
    if (given := mapping.get(f"name_{side}")) is None:
        return default
    steps = steps_of(given)
    key, rest = key_for(draft.metadata, steps[1:] if steps[0] == "metadata" else steps)
    value = follow(draft.metadata[key], rest) if key else follow(draft.entry.value, steps)
    name = as_text(None if value is MISSING else value).strip()
    # A system may be called as its replies' column is, and a reply is no name.
    is_a_text = len(name) > _LONGEST_NAME or any(name == t.get("content") for t in draft.messages)
    if value is MISSING or isinstance(value, dict | list) or is_a_text or given == default:
        return given
    return name or default


def name_systems(draft: ConversationDraft, mapping: Mapping[str, str]) -> None:
    """Note in the metadata which system wrote each of a record's two replies."""
    fields = {side: mapping[_REPLIES[side]] for side in SIDES}
    names = {side: name_system(draft, side, mapping, fields[side]) for side in SIDES}
    note_systems(draft, names, fields)


def note_systems(
    draft: ConversationDraft, names: Mapping[Side, str], sources: Mapping[Side, str]
) -> None:
    """Keep each side's field or log too, since labels made elsewhere may call it by that."""
    for side in SIDES:
        draft.metadata = draft.metadata | {SYSTEM_FIELDS[side]: names[side]}
        if names[side] != sources[side] and isinstance(
            own := draft.metadata.get(OWN_METADATA[side], {}), dict
        ):
            draft.metadata[OWN_METADATA[side]] = own | {READ_FROM: sources[side]}


def _reply(value: Any, *, is_asked: bool) -> Any:
    if value in (None, [], "[]"):
        return ""
    if not is_asked and isinstance(value, str) and is_transcript(value):
        return read_messages(value)
    return listed if are_messages(listed := decoded_cell(value)) else value


def _ends_alike(asked: list[Turn], reply: list[Turn]) -> bool:
    is_reply = bool(reply) and asked[-1]["role"] == "assistant"
    return is_reply and turn_key(asked[-1]) == turn_key(reply[-1])
