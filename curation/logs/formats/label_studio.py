"""Label Studio's JSON export: a task's data is the conversation, and its annotations labels."""

from collections import Counter
from typing import Any

from curation.logs.files.field_names import first, keys_named, object_at, objects_at, plain_name
from curation.logs.files.json_values import as_text
from curation.logs.files.records import Unreadable
from curation.logs.formats import chat
from curation.logs.formats.log_format import LogFormat, Paths
from curation.logs.normalize import payloads
from curation.logs.normalize.conversations import ConversationDraft, logged_score
from curation.logs.normalize.messages import are_messages, read_messages
from curation.model.conversation import LoggedScore

Task = dict[str, Any]
# A prediction has the same shape.
Annotation = dict[str, Any]

_NOTE_WORDS = ("note", "comment", "reason", "why", "feedback", "critique", "rationale", "explan")
_TEXT_TYPES = ("textarea", "chatmessage")
_UNRECORDED = "Label Studio does not record who has opened another's annotation"


def recognises(record: dict[str, Any]) -> bool:
    has_labels = not {"annotations", "completions", "predictions"}.isdisjoint(record)
    return has_labels and isinstance(record.get("data"), dict)


def id_of(task: Task) -> Any:
    """The id that the task's conversation gets: its data's own, or else the task's."""
    own = chat.describe(task["data"]).id
    return task.get("id") if own is None else own


def fields_of(task: Task) -> dict[str, Any]:
    """What a path can name: the task's data, and the texts in its predictions and annotations."""
    typed = (_typed(each) for each in reversed(_writers(task)))
    return {name: text for each in typed for name, text in each.items()} | object_at(task, "data")


def convert(task: Task, paths: Paths = ()) -> ConversationDraft:
    """Read a task. Its fields may need `--map`, whose paths can leave out `data.`."""
    paths = tuple((name, path.removeprefix("data.")) for name, path in paths)
    data, reply = task["data"], _reply_field(task, paths)
    if reply and reply not in data:
        data, paths = data | {reply: fields_of(task)[reply]}, (*paths, ("output", reply))
    chatted = next(filter(None, map(_chat_messages, _writers(task))), [])
    draft = chat.describe(data) if chatted and not _has_start(data, paths) else _read(data, paths)
    draft.messages += read_messages(chatted) if chatted else []
    draft.id = task.get("id") if draft.id is None else draft.id
    draft.timestamp = draft.timestamp or task.get("created_at")
    draft.scores += scores_in(task, paths)
    return draft


def _has_start(data: dict[str, Any], paths: Paths) -> bool:
    return bool(paths) or any(map(are_messages, data.values()))


def _read(data: dict[str, Any], paths: Paths) -> ConversationDraft:
    fields = chat.layout_of(tuple(data), paths)
    if {"messages", "input"}.isdisjoint([*fields.keys, *fields.paths]) or not (
        chat.holds_conversation(tuple(data), paths)
    ):
        dialogues = [key for key, value in data.items() if are_messages(value)]
        if len(dialogues) != 1:
            raise Unreadable("its data has no field with a usual name for a conversation")
        paths = (*paths, ("messages", dialogues[0]))
    return chat.convert(data, paths)


def _writers(task: Task) -> list[Annotation]:
    """List what may hold the reply. A model's comes first, since an annotation may correct it."""
    annotations = objects_at(task, "annotations", "completions")
    copied = [object_at(each, "prediction") for each in annotations]
    kept = [each for each in annotations if not _is_cancelled(each)]
    return [*objects_at(task, "predictions"), *copied, *kept]


def _reply_field(task: Task, paths: Paths) -> str | None:
    """Name the text area that holds the reply, if the task's data has none."""
    data = task["data"]
    typed = [name for each in _writers(task) for name in _typed(each)]
    if not typed:
        return None
    if mapped := dict(paths).get("output"):
        return mapped if mapped in typed and mapped not in data else None
    last = (read_messages(each)[-1] for each in data.values() if each and are_messages(each))
    if keys_named(data, payloads.OUTPUT_NAMES) or any(x["role"] == "assistant" for x in last):
        return None
    others = {x for x in typed if not any(word in plain_name(x) for word in _NOTE_WORDS)}
    usual = keys_named(typed, payloads.OUTPUT_NAMES)
    # A person's text under another name may as well be a remark, which must not become the reply.
    predicted = {name for each in objects_at(task, "predictions") for name in _typed(each)}
    found = usual or [*others & predicted]
    return found[0] if (usual or len(found) == 1) and found[0] not in data else None


def _typed(annotation: Annotation) -> dict[str, str]:
    """The first text in each text area. Several are a model's other choices."""
    results = (x for x in objects_at(annotation, "result") if x.get("type") == "textarea")
    texts = {as_text(each.get("from_name")): first(each, "value.text") for each in results}
    return {name: as_text(x[0] if isinstance(x, list) else x) for name, x in texts.items() if x}


def _chat_messages(annotation: Annotation) -> list[Any]:
    return [
        x for each in objects_at(annotation, "result") if (x := first(each, "value.chatmessage"))
    ]


def scores_in(task: Task, paths: Paths = ()) -> list[LoggedScore]:
    """Read the annotations as people's answers, and the predictions as a model's."""
    reply, found = _reply_field(task, paths), []
    annotations = objects_at(task, "annotations", "completions")
    in_time = sorted(annotations, key=lambda x: as_text(first(x, "updated_at", "created_at")))
    latest = {_person(each): each for each in in_time if not _is_cancelled(each)}
    for each in annotations:
        person = _person(each)
        if _is_cancelled(each):
            found.append(LoggedScore.unread("their task was skipped"))
        elif latest[person] is not each:
            found.append(LoggedScore.unread("the same person annotated the task again"))
        elif reply and _is_about_another_reply(task, each, reply):
            found.append(LoggedScore.unread("they are about another reply than the task's first"))
        else:
            seen = _what_was_seen(task, each)
            about = {"by_person": True, "blind": not seen, "blindness": seen or _UNRECORDED}
            found += [x.model_copy(update=about) for x in _scores(each, person, reply)]
    for each in objects_at(task, "predictions"):
        found += _scores(each, each.get("model_version") or "label-studio", reply)
    return found


def _person(annotation: Annotation) -> str:
    who = first(annotation, "completed_by.email", "completed_by.id", "completed_by")
    return "label-studio" if who is None else as_text(who)


def _is_cancelled(annotation: Annotation) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _is_about_another_reply(task: Task, annotation: Annotation, reply: str) -> bool:
    """Whether each person wrote a reply of their own, as opposed to correcting a model's."""
    writer = next(each for each in _writers(task) if reply in _typed(each))
    written = _typed(writer)[reply]
    is_a_person = any(each is writer for each in objects_at(task, "annotations", "completions"))
    return is_a_person and _typed(annotation).get(reply, written) != written


def _what_was_seen(task: Task, annotation: Annotation) -> str:
    """Say why an annotation is not blind, or return nothing if the export gives no reason."""
    action = annotation.get("last_action")
    if annotation.get("parent_annotation") or action == "propagated_annotation":
        return "they began as a copy of another annotation"
    author = first(annotation, "completed_by.id", "completed_by")
    editor = first(annotation, "updated_by.id", "updated_by")
    is_edited = isinstance(author, int) and isinstance(editor, int) and author != editor
    if is_edited or action == "fixed_and_accepted":
        return "someone else edited them"
    answers = [each for each in objects_at(annotation, "result") if answer_in(each.get("value"))]
    origins = {as_text(each.get("origin")) for each in answers}
    parent = object_at(annotation, "prediction")
    # An export may list predictions by id alone. One that only holds the reply gives nothing away.
    shown = [parent] if parent else task.get("predictions") or []
    telling = [x for x in shown if not isinstance(x, dict) or _has_answers(x)]
    began_so = parent or annotation.get("parent_prediction") or action == "prediction"
    if origins & {"prediction", "prediction-changed"} or (began_so and (telling or not shown)):
        return "they began as a model's prediction"
    if telling and "parent_prediction" not in annotation and origins != {"manual"}:
        return "their task has a prediction, and the export does not say whether it was shown"
    return ""


def _has_answers(prediction: Annotation) -> bool:
    return any(each.get("type") not in _TEXT_TYPES for each in objects_at(prediction, "result"))


def _scores(annotation: Annotation, rater: Any, reply: str | None) -> list[LoggedScore]:
    """Read choices, ratings and numbers as answers, and typed text as their reason."""
    results = objects_at(annotation, "result")
    typed = (x for x in results if x.get("type") == "textarea" and x.get("from_name") != reply)
    note = "\n".join(_joined(text, "\n") for each in typed if (text := first(each, "value.text")))
    others = [each for each in results if each.get("type") not in _TEXT_TYPES]
    given = Counter(as_text(each.get("from_name")) for each in others)
    found = []
    for result in others:
        question, value = as_text(result.get("from_name")), object_at(result, "value")
        is_whole = given[question] == 1 and {"start", "x"}.isdisjoint(value)
        scores = logged_score(rater, question, answer_in(value), note) if is_whole else []
        cause = "they are not one choice, rating or number for the whole task"
        found += scores or [LoggedScore.unread(cause, by_person=False)]
    if note and not found:
        found.append(LoggedScore.unread("they are only typed text", by_person=False))
    return found


def answer_in(value: Any) -> str:
    """Read a result's value. Several choices are one answer, in whatever order they were ticked."""
    answer = first(value, "choices", "rating", "number", "taxonomy", "selected")
    if isinstance(answer, list):
        return "; ".join(sorted(_joined(each, " > ") for each in answer))
    return as_text(answer)


def _joined(value: Any, separator: str) -> str:
    return separator.join(map(as_text, value)) if isinstance(value, list) else as_text(value)


FORMAT = LogFormat("label-studio", recognises, convert)
