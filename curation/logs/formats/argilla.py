"""Argilla's records: their fields are the conversation, and their responses are labels.

Version 2 exports them nested (`to_json`, `to_disk`) or flat, with columns such as `tone.responses`
(`to_datasets`, the Hub). Version 1 has a list of responses under `tone`, and `tone-suggestion`.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from curation.logs.files.field_names import first, object_at, objects_in
from curation.logs.files.json_values import as_text, decoded_cell
from curation.logs.files.records import Unreadable
from curation.logs.formats import chat
from curation.logs.formats.log_format import LogFormat, Paths
from curation.logs.normalize.conversations import ConversationDraft, logged_score
from curation.logs.normalize.messages import are_messages
from curation.model.conversation import LoggedScore

Record = dict[str, Any]

_OWN_KEYS = ("id", "external_id", "_server_id", "status", "inserted_at", "updated_at", "vectors")
_FLAT = re.compile(r"(.+?)(\.responses(\.users|\.status)?|[.-]suggestion([.-]\w+)?)")
_IS_NOTE = re.compile(r"note|comment|reason|rationale|explan|critique|remark|justif", re.IGNORECASE)
_LONGEST_LABEL = 80
_SUGGESTED = "Argilla fills in a record's suggestions before the annotator answers"
_NO_STATUS = "this kind of Argilla export does not tell drafts from submitted responses"


class _Response(NamedTuple):
    question: str
    value: Any
    user: str
    status: str


def recognises(record: Record) -> bool:
    if isinstance(record.get("fields"), dict):
        return "responses" in record and not {"suggestions", "_server_id"}.isdisjoint(record)
    if "external_id" in record:
        return any(key.endswith("-suggestion-metadata") for key in record)
    is_unanswered = "_server_id" in record and record.get("status") == "pending"
    return is_unanswered or any(map(_is_users, record))


def _is_users(key: str) -> bool:
    return key.endswith(".responses.users")


def id_of(record: Record) -> Any:
    return first(record, "external_id", "id", "_server_id")


def fields_of(record: Record) -> Record:
    """The record's fields and metadata, without any response, which a reviewer must not see."""
    if isinstance(record.get("fields"), dict):
        return object_at(record, "fields") | {"metadata": object_at(record, "metadata")}
    questions = {found[1] for key in record if (found := _FLAT.fullmatch(key)) and "-" in found[2]}
    return {
        key.removeprefix("metadata."): value
        for key, value in record.items()
        if not (
            key in (*_OWN_KEYS, *questions) or _FLAT.fullmatch(key) or key.startswith("vector.")
        )
    }


def convert(record: Record, paths: Paths = ()) -> ConversationDraft:
    """Read a record. Its fields may need `--map`, whose paths can leave out `fields.`."""
    fields = fields_of(record)
    paths = tuple((name, path.removeprefix("fields.")) for name, path in paths)
    if not chat.holds_conversation(tuple(fields), paths):
        dialogues = [key for key, value in fields.items() if are_messages(value)]
        if len(dialogues) != 1:
            raise Unreadable("it has no field with a usual name for a conversation")
        paths = (*paths, ("messages", dialogues[0]))
    draft = chat.convert(fields, paths)
    if "id" not in dict(paths) or draft.id is None:
        draft.id = id_of(record) or draft.id
    draft.timestamp = draft.timestamp or record.get("inserted_at")
    draft.scores += scores_in(record)
    return draft


def scores_in(record: Record) -> list[LoggedScore]:
    """Read submitted responses as people's answers, and suggestions as a model's."""
    suggested = [
        score
        for question, value, agent in _suggestions(record)
        if not _is_text(question, value)
        for score in logged_score(agent or "argilla", question, _answer(value))
    ]
    responses, found = list(_responses(record)), []
    for each in responses:
        if each.status not in ("", "submitted"):
            found.append(LoggedScore.unread("they are drafts, or were discarded"))
        elif each.value not in (None, "", []) and not _is_note(each):
            notes = (x.value for x in responses if x.user == each.user and _is_note(x))
            scores = logged_score(
                each.user, each.question, _answer(each.value), "\n".join(notes), by_person=True
            )
            why = _SUGGESTED if suggested else "" if each.status else _NO_STATUS
            found += [
                x.model_copy(update={"blind": not suggested, "blindness": why}) for x in scores
            ] or [LoggedScore.unread("they are rankings or spans")]
    return [*found, *suggested]


def _responses(record: Record) -> Iterator[_Response]:
    def response(question: str, value: Any, said: Record) -> _Response:
        user = as_text(said.get("user_id"))
        user = "argilla" if user in ("", "None") else user
        return _Response(question, value, user, as_text(said.get("status")))

    for question, given in object_at(record, "responses").items():
        yield from (response(question, each.get("value"), each) for each in objects_in(given))
    # The server and version 1 keep each person's answers together.
    for each in objects_in(record.get("responses")):
        for question, answer in object_at(each, "values").items():
            yield response(question, first(answer, "value"), each)
    for key, cell in record.items():
        if key.endswith(".responses"):
            values, users = _listed(cell), _listed(record.get(f"{key}.users"))
            statuses = _listed(record.get(f"{key}.status")) or [None] * len(values)
            for value, user, status in zip(values, users, statuses, strict=True):
                said = {"user_id": user, "status": status}
                yield response(key.removesuffix(".responses"), value, said)
        elif f"{key}-suggestion" in record:
            yield from (response(key, each.get("value"), each) for each in _by_person(cell))


def _by_person(cell: Any) -> list[Record]:
    """Read a list of responses, which Parquet from the Hub holds as one object of lists."""
    if isinstance(cell, dict):
        return [dict(zip(cell, each, strict=True)) for each in zip(*cell.values(), strict=True)]
    return objects_in(_listed(cell))


def _listed(cell: Any) -> list[Any]:
    value = decoded_cell(cell)
    if value not in (None, "") and not isinstance(value, list):
        raise Unreadable("its responses are not a list. Export it as JSON or Parquet")
    return value or []


def _suggestions(record: Record) -> Iterator[tuple[str, Any, Any]]:
    for question, each in object_at(record, "suggestions").items():
        yield question, first(each, "value"), first(each, "agent")
    for each in objects_in(record.get("suggestions")):
        yield (
            as_text(first(each, "question_name", "question_id")),
            each.get("value"),
            each.get("agent"),
        )
    for key, value in record.items():
        if key.endswith((".suggestion", "-suggestion")):
            agent = record.get(f"{key}.agent") or object_at(record, f"{key}-metadata").get("agent")
            yield key[: -len(".suggestion")], value, agent


def _is_note(response: _Response) -> bool:
    return isinstance(response.value, str) and bool(_IS_NOTE.search(response.question))


def _is_text(question: str, value: Any) -> bool:
    is_long = isinstance(value, str) and len(value) > _LONGEST_LABEL
    return is_long or _is_note(_Response(question, value, "", ""))


def _answer(value: Any) -> Any:
    """Several labels are one answer, in whatever order they were ticked."""
    are_labels = isinstance(value, list) and all(isinstance(each, str) for each in value)
    return "; ".join(sorted(value)) if are_labels else value


FORMAT = LogFormat("argilla", recognises, convert)
