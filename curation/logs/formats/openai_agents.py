"""The traces and spans of OpenAI's Agents SDK, as their `export` method gives them."""

from collections.abc import Iterator
from typing import Any

from curation.logs.files.field_names import first, object_at
from curation.logs.files.json_values import as_text
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.formats.log_format import LogFormat
from curation.logs.formats.trace_chains import joining_traces
from curation.logs.normalize.history import Links
from curation.logs.normalize.metadata import error_text, known, scalars, usage_facts
from curation.logs.normalize.payloads import read_tools
from curation.logs.normalize.spans import Span, SpanKind
from curation.logs.normalize.times import time_or_none
from curation.logs.normalize.traces import TraceDraft, conversation_in

_KINDS: dict[str, SpanKind] = {"generation": "model", "response": "model", "function": "tool"}


def recognises(record: dict[str, Any]) -> bool:
    is_trace = record.get("object") == "trace" and "workflow_name" in record
    return is_trace or {"span_data", "trace_id"} <= record.keys()


def _split(entry: FileEntry) -> Iterator[tuple[str, dict[str, Any]]]:
    record = entry.value
    if not recognises(record):
        raise Unreadable("it is not a trace or a span of the Agents SDK")
    yield as_text(record["trace_id" if "span_data" in record else "id"]), record


def _assemble(records: list[dict[str, Any]]) -> TraceDraft | None:
    logged = [record for record in records if "span_data" in record]
    spans = [_span(record) for record in logged]
    if not (calls := [span for span in spans if span.kind == "model"]):
        return None
    if not any(call.input for call in calls) and any(call.links.response for call in calls):
        raise Unreadable(
            "its spans name their responses but hold no messages; "
            "log the `input` and `response` of each response span"
        )
    draft = conversation_in(spans)
    trace = next((record for record in records if "span_data" not in record), {})
    draft.id = trace.get("id") or logged[0]["trace_id"]
    draft.thread = trace.get("group_id")
    own = scalars(object_at(trace, "metadata"))
    draft.metadata = known(name=trace.get("workflow_name")) | own | draft.metadata
    return draft


def _span(record: dict[str, Any]) -> Span:
    data = object_at(record, "span_data")
    span = Span(
        id=as_text(record["id"]),
        parent=record.get("parent_id"),
        name=as_text(first(data, "name", "type")),
        kind=_KINDS.get(as_text(data.get("type")), "other"),
        start=time_or_none(record.get("started_at")),
        end=time_or_none(record.get("ended_at")),
        error=error_text(first(record, "error.data.error", "error")),
    )
    if span.kind != "other":
        # The SDK for JavaScript begins the names of a response span's fields with an underscore.
        span.input = first(data, "input", "_input")
        span.output = first(data, "output", "response", "_response")
    if span.kind == "model":
        span.tools = read_tools(data)
        span.links = Links(response=data.get("response_id"))
        span.facts = usage_facts(data.get("usage")) | known(model=data.get("model"))
    return span


FORMAT = LogFormat("openai-agents", recognises, join=joining_traces(_split, _assemble))
