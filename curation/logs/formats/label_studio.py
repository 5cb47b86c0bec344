"""Label Studio's JSON export: a task's data is the conversation, and its annotations labels."""

from typing import Any

from curation.logs.files.field_names import first, objects_at
from curation.logs.files.json_values import as_text
from curation.logs.files.records import Unreadable
from curation.logs.formats import chat
from curation.logs.formats.log_format import LogFormat, Paths
from curation.logs.normalize.conversations import ConversationDraft, logged_score
from curation.logs.normalize.messages import are_messages
from curation.model.conversation import LoggedScore


def recognises(record: dict[str, Any]) -> bool:
    has_labels = not {"annotations", "completions", "predictions"}.isdisjoint(record)
    return has_labels and isinstance(record.get("data"), dict)


def convert(task: dict[str, Any], paths: Paths = ()) -> ConversationDraft:
    """Read a task. Its fields may need `--map`, whose paths can leave out `data.`."""
    data = task["data"]
    paths = tuple((name, path.removeprefix("data.")) for name, path in paths)
    if not chat.holds_conversation(tuple(data), paths):
        dialogues = [key for key, value in data.items() if are_messages(value)]
        if len(dialogues) != 1:
            raise Unreadable("its data has no field with a usual name for a conversation")
        paths = (*paths, ("messages", dialogues[0]))
    draft = chat.convert(data, paths)
    draft.id = task.get("id") if draft.id is None else draft.id
    draft.timestamp = draft.timestamp or task.get("created_at")
    for each in objects_at(task, "annotations", "completions"):
        person = first(each, "completed_by.email", "completed_by.id", "completed_by")
        if not each.get("was_cancelled"):
            draft.scores += _scores(each, person or "label-studio", by_person=True)
    for each in objects_at(task, "predictions"):
        draft.scores += _scores(each, each.get("model_version") or "label-studio", by_person=False)
    return draft


def _scores(annotation: dict[str, Any], rater: Any, *, by_person: bool) -> list[LoggedScore]:
    """Read choices, ratings and numbers as answers, and typed text as their reason."""
    results = objects_at(annotation, "result")
    typed = (first(each, "value.text") for each in results if each.get("type") == "textarea")
    note = "\n".join(_joined(text, "\n") for text in typed if text)
    found = []
    for result in results:
        answer = first(result.get("value"), "choices", "rating", "number", "taxonomy", "selected")
        found += logged_score(
            rater, result.get("from_name"), _joined(answer, "; "), note, by_person=by_person
        )
    return found


def _joined(value: Any, separator: str) -> str:
    if isinstance(value, list):
        return separator.join(_joined(each, " > ") for each in value)
    return as_text(value)


FORMAT = LogFormat("label-studio", recognises, convert)
