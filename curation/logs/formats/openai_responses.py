"""OpenAI's Responses API, in which tool calls, their results and reasoning are items."""

from typing import Any

from curation.logs.files.field_names import first, objects_at
from curation.logs.formats.call_chains import ApiCall
from curation.logs.formats.exchanges import Exchange, call_of
from curation.logs.normalize.history import links_in
from curation.logs.normalize.messages import read_messages, said
from curation.logs.normalize.payloads import read_documents, streamed_events, with_system
from curation.logs.normalize.times import milliseconds_between, time_or_none


def recognises(exchange: Exchange) -> bool:
    if _finished(exchange).answer.get("object") == "response":
        return True
    return exchange.is_labelled and {"input", "model"} <= set(exchange.request)


def read(exchange: Exchange) -> ApiCall:
    exchange = _finished(exchange)
    request, response = exchange.request, exchange.answer
    sent = request.get("input") or []
    prompt = said("user", sent) if isinstance(sent, str) else read_messages(sent)
    prompt = with_system(request.get("instructions") or response.get("instructions"), prompt)
    output = objects_at(response, "output")
    reply = read_messages(output) or (
        said("assistant", response["output_text"]) if "output_text" in response else []
    )
    call = call_of(exchange, prompt, reply)
    _, call.previous_response_id, call.conversation_id = links_in(request, response)
    call.draft.thread = call.draft.thread or call.conversation_id
    searches = (item for item in output if item.get("type") == "file_search_call")
    call.draft.documents += [
        each for item in searches for each in read_documents(item.get("results"))
    ]
    start, end = (time_or_none(first(response, key)) for key in ("created_at", "completed_at"))
    if latency := milliseconds_between(start, end):
        call.draft.metadata.setdefault("latency_ms", latency)
    return call


def _finished(exchange: Exchange) -> Exchange:
    """Replace a stream with the whole response, which its last event holds."""
    events = streamed_events(exchange.response)
    whole = next((event["response"] for event in reversed(events) if "response" in event), None)
    if isinstance(whole, dict) and not whole.get("output"):  # The stream broke off.
        whole = whole | {"output": _streamed_items(events)}
    return exchange if whole is None else exchange._replace(response=whole)


def _streamed_items(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the items that were finished, and then the text of one that was not."""
    items = []
    pieces: list[str] = []
    for event in events:
        if event.get("type") == "response.output_item.done":
            items.append(event["item"])
            pieces = []
        elif event.get("type") in ("response.output_text.delta", "response.refusal.delta"):
            pieces.append(event["delta"])
    return items + ([{"role": "assistant", "content": "".join(pieces)}] if pieces else [])
