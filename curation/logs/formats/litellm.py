"""LiteLLM's standard logging payload, and the rows of its proxy's spend logs."""

from typing import Any

from curation.logs.files.field_names import first, object_at
from curation.logs.files.json_values import decoded
from curation.logs.formats.call_chains import ApiCall
from curation.logs.formats.exchanges import Exchange, call_of
from curation.logs.normalize.history import links_in
from curation.logs.normalize.metadata import known, scalars, usage_facts
from curation.logs.normalize.payloads import asked, prompt_messages, response_messages
from curation.logs.normalize.times import milliseconds_between, time_or_none
from curation.logs.normalize.values import number

# The rest describes the proxy: keys, addresses and price lists.
_KEPT = ("call_type", "status", "model_group", "custom_llm_provider", "cache_hit", "team_id")
_KEPT_OF_KEY = ("user_api_key_alias", "user_api_key_team_alias")


def recognises(record: dict[str, Any]) -> bool:
    return "call_type" in record and "startTime" in record


def read(record: dict[str, Any]) -> ApiCall:
    request = object_at(record, "proxy_server_request") or object_at(record, "model_parameters")
    prompt = asked(decoded(record.get("messages")) or None) or prompt_messages(request)
    response = decoded(record.get("response"))
    reply = response_messages(response)
    call = call_of(Exchange(request, response, _envelope(record)), prompt, reply)
    _, call.previous_response_id, call.conversation_id = links_in(request, response)
    # Unless a client names its session, the proxy makes one up for each call.
    call.loose_thread = first(record, "session_id")
    return call


def _envelope(record: dict[str, Any]) -> dict[str, Any]:
    metadata = object_at(record, "metadata")
    own = object_at(metadata, "requester_metadata") | object_at(metadata, "spend_logs_metadata")
    start, end = time_or_none(record["startTime"]), time_or_none(record.get("endTime"))
    failure = first(record, "error_str", "error_information.error_message")
    failure = failure or first(metadata, "error_information.error_message")
    return known(
        id=first(record, "id", "request_id"),
        timestamp=record["startTime"],
        user_id=first(record, "end_user") or first(metadata, "user_api_key_end_user_id"),
        model=record.get("model"),
        latency_ms=milliseconds_between(start, end),
        cost_usd=number(first(record, "response_cost", "spend")),
        error=failure or ("The call failed." if record.get("status") == "failure" else None),
        metadata=scalars(own)
        | known(
            **{key: metadata.get(key) for key in _KEPT_OF_KEY},
            tags=decoded(record.get("request_tags")) or None,
        ),
        **usage_facts(record),
        **{key: record.get(key) for key in _KEPT},
    )
