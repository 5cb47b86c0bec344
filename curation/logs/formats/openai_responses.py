"""OpenAI's Responses API, in which tool calls, their results and reasoning are items."""

from curation.logs.files.field_names import first, objects_at
from curation.logs.files.json_values import as_text
from curation.logs.formats.call_chains import ApiCall
from curation.logs.formats.exchanges import Exchange, call_of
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
    previous = request.get("previous_response_id") or response.get("previous_response_id")
    call.previous_response_id = as_text(previous) or None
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
    wholes = [
        event["response"] for event in streamed_events(exchange.response) if "response" in event
    ]
    return exchange._replace(response=wholes[-1]) if wholes else exchange
