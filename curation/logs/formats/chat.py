"""The plain format: each record holds a list of messages, or an input and an output.

Fields are found by their usual names, or by the paths that `--map` gives.
"""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from curation.logs.files.field_names import (
    MISSING,
    first,
    follow,
    key_for,
    keys_named,
    objects_in,
    plain_name,
    steps_of,
    usual,
)
from curation.logs.files.json_values import as_text, decoded, decoded_cell
from curation.logs.files.records import Unreadable
from curation.logs.formats.log_format import LogFormat, Paths
from curation.logs.formats.replies_in_records import add_calls, add_reply
from curation.logs.formats.reply_fields import reply_key
from curation.logs.formats.two_replies import add_two_replies, restore_document_sides
from curation.logs.normalize import call_errors, payloads
from curation.logs.normalize.comparisons import exported_comparison
from curation.logs.normalize.content import Turn
from curation.logs.normalize.conversations import ConversationDraft, logged_score
from curation.logs.normalize.listed_calls import CALL_LISTS
from curation.logs.normalize.messages import are_messages, read_messages
from curation.logs.normalize.metadata import error_text, tidy_metadata, usage_facts
from curation.logs.normalize.speakers import with_system_as_bot
from curation.logs.normalize.times import AmbiguousDate, parse_time
from curation.logs.normalize.transcripts import is_transcript
from curation.model.conversation import LoggedScore

MESSAGE_NAMES = usual("messages conversation conversations chat dialog dialogue turns transcript")
TIME_NAMES = usual("timestamp created_at start_time started_at datetime created time date ts")
_NAMES = {
    "id": usual("id item_id uuid trace_id request_id record_id example_id sample_id convo_id"),
    "messages": MESSAGE_NAMES,
    "input": payloads.INPUT_NAMES,
    "output": payloads.OUTPUT_NAMES,
    "documents": payloads.DOCUMENT_NAMES,
    "timestamp": TIME_NAMES,
    "thread": usual("thread thread_id session_id conversation_id session chat_id"),
    "subject": usual("user_id end_user_id end_user user subject"),
    "history": usual("history chat_history"),
    "system": usual("system system_prompt system_message"),
    "tools": usual("tools functions"),
    "metadata": usual("metadata meta"),
    "usage": usual("usage token_usage"),
    "scores": usual("scores"),
}
_TEXT_FIELDS = ("messages", "input", "output", "reply_a", "reply_b")
_NAMES_A_USER = re.compile(r"(?=\S*[\d@])\S+")
_PEOPLE = ("customer", "member", "patient", "visitor", "subscriber", "student")
_PLAIN_TIMES = usual("timestamp created_at")


class RecordLayout(NamedTuple):
    """What each key of a record means. Records with the same keys share one."""

    keys: dict[str, str]
    paths: dict[str, tuple[str, ...]]
    others: tuple[str, ...]
    holds_conversation: bool
    has_extras: bool
    # `conversation_id` is the id too, where a record has no other and holds all its messages.
    thread_is_id: bool
    # The key that was taken for the time, if its name may also mean something else.
    doubtful_time: str | None
    # The same for the end user, since `subject` is often an email's subject line or a topic.
    doubtful_subject: str | None
    may_record_error: bool
    # The names that the assistant has in a transcript, if the user gave them.
    assistants: tuple[str, ...]
    # The other keys that could as well be the reply.
    rival_replies: tuple[str, ...]
    lists_calls: bool


@lru_cache(maxsize=1024)
def layout_of(keys: tuple[str, ...], paths: Paths = ()) -> RecordLayout:
    mapped = {name: steps_of(path) for name, path in paths if name != "assistant"}
    starts = (key_for(keys, steps) for steps in mapped.values())
    taken = {key for key, rest in starts if not rest}
    chosen: dict[str, str] = {}
    for name, names in _NAMES.items():
        if name not in mapped and _is_wanted(name, {*chosen, *mapped}):
            for key in [key for key in keys_named(keys, names) if key not in taken][:1]:
                chosen[name] = key
                taken.add(key)
    _add_instruction(chosen, keys)
    rivals: tuple[str, ...] = ()
    if "output" in chosen:
        taken.remove(key := chosen["output"])
        free = [each for each in keys if each not in taken and each != key]
        chosen["output"], rivals = reply_key(key, free)
    fields = {*chosen, *mapped}
    holds = (
        "messages" in fields
        or {"input", "output"} <= fields
        or not {"input", "output", "reply_a"}.isdisjoint(mapped)
    )
    others = tuple(key for key in keys if key not in taken and key not in chosen.values())
    return RecordLayout(
        chosen,
        mapped,
        others,
        holds,
        not fields <= {"id", "messages", "timestamp", "thread", "subject", "metadata"},
        "messages" in chosen
        and plain_name(chosen.get("thread", "")) in ("conversationid", "chatid"),
        None if plain_name(time := chosen.get("timestamp", "")) in _PLAIN_TIMES else time or None,
        subject if plain_name(subject := chosen.get("subject", "")) == "subject" else None,
        any(key != chosen.get("metadata") for key, _ in call_errors.outcome_rules(keys)),
        tuple(dict(paths).get("assistant", "").split(",")),
        rivals,
        bool(keys_named(others, CALL_LISTS)) and "reply_a" not in mapped,
    )


def _is_wanted(name: str, found: set[str]) -> bool:
    if name == "messages":
        return "input" not in found
    if name == "output":
        return "reply_a" not in found
    return name not in ("input", "history") or "messages" not in found


def _add_instruction(chosen: dict[str, str], keys: tuple[str, ...]) -> None:
    """Also use `instruction`, since Alpaca's records split a question into it and `input`."""
    if plain_name(chosen.get("input", "")) == "input":
        chosen.update(("instruction", key) for key in keys_named(keys, ["instruction"]))


def holds_conversation(keys: Sequence[str], paths: Paths = ()) -> bool:
    layout = layout_of(tuple(keys), paths)
    text_paths = (steps for name, steps in layout.paths.items() if name in _TEXT_FIELDS)
    return layout.holds_conversation and all(key_for(keys, steps)[0] for steps in text_paths)


def fields_of(record: dict[str, Any], layout: RecordLayout) -> dict[str, Any]:
    fields = {}
    for name, key in layout.keys.items():
        fields[name] = record[key]
    for name, steps in layout.paths.items():
        if (value := follow(record, steps)) is not MISSING:
            fields[name] = value
    return fields


def as_record(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if are_messages(value):
        return {"messages": value}
    raise Unreadable("it is not a JSON object")


def convert(record: dict[str, Any], paths: Paths = ()) -> ConversationDraft:
    layout = layout_of(tuple(record), paths)
    fields = fields_of(record, layout)
    if "messages" in layout.keys:
        if (
            type(listed := fields["messages"]) is list
            or type(listed := decoded_cell(listed)) is list
        ):
            last = listed[-1] if listed else None
            if type(last) is dict and "side" in last and (turns := exported_comparison(listed)):
                draft = _draft(turns, record, fields, layout)
                restore_document_sides(draft, fields.get("documents"))
                return draft
            turns = read_messages(listed)
            if turns and turns[-1]["role"] != "assistant" and "output" not in fields:
                turns = with_system_as_bot(turns, listed)
            return _draft(turns, record, fields, layout)
        # The field is something else, such as a count of turns, or only some rows fill it.
        rest = {key: value for key, value in record.items() if key != layout.keys["messages"]}
        if holds_conversation(tuple(rest), paths):
            draft = convert(rest, paths)
            draft.metadata.setdefault(layout.keys["messages"], fields["messages"])
            return draft
    return _draft(_messages(fields, layout, record), record, fields, layout)


def describe(record: dict[str, Any], without: Collection[str | None] = ()) -> ConversationDraft:
    """Read the id, time and metadata of a record whose messages another format reads."""
    rest = {key: value for key, value in record.items() if key not in without}
    layout = layout_of(tuple(rest))
    fields = fields_of(rest, layout)
    for name in ("messages", "input", "output", "system"):
        fields.pop(name, None)
    if "input" in layout.keys and plain_name(layout.keys["input"]) == "user":
        fields.setdefault("subject", rest[layout.keys["input"]])
    draft = _draft([], rest, fields, layout)
    draft.metadata, thread, subject = tidy_metadata(draft.metadata)
    draft.thread, draft.subject = draft.thread or thread, draft.subject or subject
    return draft


def _draft(
    messages: list[Turn], record: dict[str, Any], fields: dict[str, Any], layout: RecordLayout
) -> ConversationDraft:
    get = fields.get
    draft = ConversationDraft(messages, get("id"), get("timestamp"), get("thread"), get("subject"))
    draft.metadata = _metadata(record, fields, layout)
    if layout.has_extras:
        _add_extras(draft, record, fields, layout)
        if "documents" in layout.keys and not draft.documents:
            draft.documents = _other_documents(record, layout)
        if "reply_a" in layout.paths:
            add_two_replies(draft, fields)
    if layout.lists_calls:
        add_calls(draft, record, has_reply_field="output" in fields)
    _settle_doubtful(draft, layout)
    if (layout.may_record_error and call_errors.records_error(record)) or (
        type(listed := get("messages")) is list and call_errors.any_message_failed(listed)
    ):
        call_errors.note_error(draft.metadata)
    return draft


def _messages(fields: dict[str, Any], layout: RecordLayout, record: dict[str, Any]) -> list[Turn]:
    if "messages" in fields:
        listed = decoded_cell(fields["messages"])
        turns = read_messages(listed, layout.assistants)
        return turns if "output" in fields else with_system_as_bot(turns, objects_in(listed))
    has_two_replies = "reply_a" in layout.paths
    if has_two_replies and "input" not in fields and "messages" not in layout.paths:
        return []  # Each reply may be a whole run.
    if "messages" in layout.paths or ("input" not in fields and "output" not in fields):
        raise Unreadable("it has no messages, and no input and output")
    # A call that failed has no output, and must still be counted.
    if not layout.holds_conversation and not (
        "input" in fields and call_errors.records_error(record)
    ):
        raise Unreadable(f"it has no {'output' if 'input' in fields else 'input'}")
    question = fields.get("input")
    if instruction := fields.get("instruction"):
        question = "\n\n".join(filter(None, map(as_text, (instruction, question))))
    if not (has_two_replies or as_text(question).strip() or as_text(fields.get("output")).strip()):
        raise Unreadable("its input and output are both empty")
    return _history(decoded_cell(fields.get("history"))) + payloads.asked(question)


def _history(value: Any) -> list[Turn]:
    """Read earlier turns, given as messages, a transcript or pairs of a question and its answer."""
    if isinstance(value, str) and is_transcript(value):
        return read_messages(value)
    if not isinstance(value, list):
        return []
    try:
        return read_messages(value)
    except Unreadable:
        if not all(isinstance(pair, list) and len(pair) == 2 for pair in value):
            raise
    return [
        turn
        for question, answer in value
        for turn in payloads.asked(question) + payloads.answered(answer)
    ]


def _metadata(
    record: dict[str, Any], fields: dict[str, Any], layout: RecordLayout
) -> dict[str, Any]:
    metadata = {}
    for key in layout.others:
        value = record[key]
        if not isinstance(value, dict | list):
            metadata[key] = value
        elif key == "error":
            metadata[key] = error_text(value)
        elif key == "status" and isinstance(value, dict):
            metadata[key] = call_errors.status_of(value)
        elif key == "feedback":
            metadata[key] = first(value, "rating", "value", "score", "thumbs", "type")
        elif plain_name(key) in _PEOPLE and (named := first(value, "id", "email")):
            # Erasure finds an end user by such a key.
            metadata.setdefault(f"{key}_id", named)
    if own := fields.get("metadata"):
        own = own if type(own) is dict else decoded(own)
        metadata.update(own if isinstance(own, dict) else {layout.keys["metadata"]: own})
    for steps in layout.paths.values():
        if len(steps) == 2 and key_for(record, steps)[0] == layout.keys.get("metadata"):
            metadata.pop(key_for(metadata, steps[1:])[0] or "", None)
    return metadata


def _add_extras(
    draft: ConversationDraft, record: dict[str, Any], fields: dict[str, Any], layout: RecordLayout
) -> None:
    if "output" in fields:
        add_reply(draft, record, fields, layout.keys.get("output"), layout.rival_replies)
    draft.messages = payloads.with_system(fields.get("system"), draft.messages)
    if "documents" in fields:
        draft.documents = payloads.read_documents(fields["documents"]) or draft.documents
    if "tools" in fields:
        draft.tools = payloads.read_tools(fields)
    if "scores" in fields:
        draft.scores = _scores(decoded(fields["scores"]))
    if "usage" in fields:
        draft.metadata = usage_facts(decoded(fields["usage"])) | draft.metadata


def _other_documents(record: dict[str, Any], layout: RecordLayout) -> list[dict[str, Any]]:
    """Use `context` where nothing was retrieved, since DeepEval's test cases have both fields."""
    keys = keys_named(layout.others, usual("context contexts"))
    return payloads.read_documents(record[keys[0]]) if keys else []


def _scores(value: Any) -> list[LoggedScore]:
    if isinstance(value, dict):
        value = [
            {"name": name} | (each if isinstance(each, dict) else {"value": each})
            for name, each in value.items()
        ]
    return [
        score
        for each in (value if isinstance(value, list) else ())
        for score in logged_score(
            first(each, "rater", "judge") or "log",
            first(each, "question", "name", "key"),
            first(each, "answer", "value", "score"),
            first(each, "reason", "comment"),
            by_person=first(each, "by_person") is True,
        )
    ]


def _settle_doubtful(draft: ConversationDraft, layout: RecordLayout) -> None:
    """Decide by their values what the fields with ambiguous names hold."""
    if isinstance(draft.subject, dict):
        draft.subject = first(draft.subject, "id", "user_id", "email")
    if layout.doubtful_subject and not _NAMES_A_USER.fullmatch(as_text(draft.subject).strip()):
        draft.metadata.setdefault(layout.doubtful_subject, draft.subject)
        draft.subject = None
    if layout.thread_is_id and draft.id is None and draft.messages:
        draft.id = draft.thread
    if layout.doubtful_time and not _is_time(draft.timestamp):
        _set_time_aside(draft, layout.doubtful_time)


def _set_time_aside(draft: ConversationDraft, key: str) -> None:
    """Handle a `time` that is no timestamp: it is a duration, or the time of day for `date`."""
    logged, draft.timestamp = draft.timestamp, None
    for day in keys_named(draft.metadata, ["date"]):
        date = as_text(draft.metadata[day]).removesuffix("T00:00:00")
        if ":" in as_text(logged) and _is_time(f"{date} {logged}"):
            del draft.metadata[day]
            draft.timestamp = f"{date} {logged}"
            return
        if _is_time(date):
            draft.timestamp = draft.metadata.pop(day)
    draft.metadata.setdefault(key, logged)


def _is_time(value: Any) -> bool:
    try:
        parse_time(value)
    except AmbiguousDate:
        return True
    except Unreadable:
        return False
    return True


FORMAT = LogFormat("chat", lambda record: holds_conversation(tuple(record)), convert)
