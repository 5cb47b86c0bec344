"""A request and its response, in the envelopes that people log them in."""

from typing import Any, NamedTuple

from curation.logs.files.field_names import first, keys_named, object_at, usual
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.records import Unreadable
from curation.logs.formats import chat
from curation.logs.formats.call_chains import ApiCall
from curation.logs.normalize.content import Turn
from curation.logs.normalize.metadata import error_text, response_facts
from curation.logs.normalize.payloads import read_tools, without_repeat
from curation.logs.normalize.values import number

REQUEST_NAMES = usual("request req request_body request_json full_request")
_REQUEST_NAMES = (*REQUEST_NAMES, *usual("body params kwargs input"))
_RESPONSE_NAMES = usual(
    "response res resp response_body response_json full_response completion result output"
)
_PROMPT_KEYS = ("messages", "input", "prompt", "contents")
_OF_THE_BODIES = (*_PROMPT_KEYS, "object", "type", "role", "content", "output", "output_text")


class Exchange(NamedTuple):
    request: dict[str, Any]
    response: Any
    # The record's other fields, such as its time and its user.
    envelope: dict[str, Any]
    is_labelled: bool = False

    @property
    def answer(self) -> dict[str, Any]:
        return self.response if isinstance(self.response, dict) else {}


def exchange_in(record: dict[str, Any]) -> Exchange:
    """Find a record's request and response. Either may be under a key, or be the record itself."""
    if "choices" in record or first(record, "object", "type") in ("response", "message"):
        request = {key: record[key] for key in _PROMPT_KEYS if key in record}
        envelope = {key: each for key, each in record.items() if key not in _OF_THE_BODIES}
        return Exchange(request, record, envelope)
    sent = next((key for key in keys_named(record, _REQUEST_NAMES) if _prompted(record[key])), None)
    got = next(iter(keys_named(record, _RESPONSE_NAMES)), None)
    envelope = {key: value for key, value in record.items() if key not in (sent, got)}
    response = decoded(record[got]) if got else None
    if (status := first(response, "status_code", "statusCode")) is not None:
        envelope.setdefault("status_code", status)
    request = _body(record[sent]) if sent else record
    return Exchange(
        request, _body(response), envelope, bool(sent and keys_named([sent], REQUEST_NAMES))
    )


def _body(value: Any) -> Any:
    return object_at(decoded(value), "body", "json") or decoded(value)


def _prompted(value: Any) -> bool:
    return first(_body(value), *_PROMPT_KEYS, "previous_response_id") is not None


def call_of(exchange: Exchange, prompt: list[Turn], reply: list[Turn]) -> ApiCall:
    request, response = exchange.request, exchange.answer
    asked = chat.describe({key: request[key] for key in ("model", "metadata") if key in request})
    draft = chat.describe(exchange.envelope, without=("instructions",))
    prompt, reply = without_repeat(prompt, reply)
    draft.messages = prompt + reply
    draft.id = draft.id or response.get("id")
    draft.timestamp = draft.timestamp or first(response, "created", "created_at")
    draft.thread = draft.thread or asked.thread or first(request, "conversation.id", "conversation")
    draft.subject = draft.subject or asked.subject or first(request, "user", "safety_identifier")
    draft.tools = read_tools(request) or read_tools(response)
    draft.metadata = asked.metadata | draft.metadata | response_facts(response)
    if (number(draft.metadata.get("status_code")) or 0) >= 400:
        status = f"HTTP {draft.metadata['status_code']}"
        draft.metadata.setdefault("error", error_text(exchange.response) or status)
    if exchange.response and not reply and not {"error", "finish_reason"} & set(draft.metadata):
        raise Unreadable("its response holds no reply and no error")
    return ApiCall(draft, len(prompt), as_text(response.get("id")) or None)
