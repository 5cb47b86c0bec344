"""What the Vercel AI SDK's `generateText` returns, under `result` or as the record itself."""

from typing import Any

from curation.logs.files.field_names import first, keys_named, object_at, objects_at
from curation.logs.formats import chat
from curation.logs.formats.log_format import LogFormat
from curation.logs.normalize.ai_sdk import is_result
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.payloads import INPUT_NAMES, OUTPUT_NAMES

_OF_A_RESULT = frozenset(
    {"text", "object", "_output", "output", "reasoning", "reasoningText", "sources", "stepNumber"}
    | {"request", "response", "usage", "model", "finishReason", "rawFinishReason", "steps"}
)


def recognises(record: dict[str, Any]) -> bool:
    if is_result(object_at(record, "result")):
        return True
    # Beside a reply under one of the usual names, `text` is something else.
    replies = (record[key] for key in keys_named(record, OUTPUT_NAMES))
    return is_result(record) and not any(isinstance(each, str) for each in replies)


def convert(record: dict[str, Any]) -> ConversationDraft:
    if not recognises(record):
        return chat.convert(record)
    if is_result(result := object_at(record, "result")):
        rest = {key: value for key, value in record.items() if key != "result"}
    else:
        result = record
        rest = {key: value for key, value in record.items() if key not in _OF_A_RESULT}
    if not keys_named(rest, (*INPUT_NAMES, *chat.MESSAGE_NAMES)):
        # A later step's request would repeat the steps before it.
        rest["input"] = object_at([*objects_at(result, "steps"), result][0], "request.body") or None
    draft = chat.convert(rest | {"output": result})
    draft.timestamp = draft.timestamp or first(result, "response.timestamp")
    return draft


FORMAT = LogFormat("ai-sdk", recognises, convert)
