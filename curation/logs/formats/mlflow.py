"""MLflow traces of versions 2 and 3, and the rows of `mlflow.search_traces`."""

from typing import Any

from curation.logs.files.field_names import first, object_at, objects_at
from curation.logs.files.json_values import as_text, parse_json
from curation.logs.files.records import Unreadable
from curation.logs.formats.joining import GroupMember, Groups
from curation.logs.formats.log_format import LogEntries, LogFormat
from curation.logs.formats.otel import read_span
from curation.logs.formats.otel_exports import otel_span
from curation.logs.formats.trace_chains import traces_of
from curation.logs.normalize.conversations import logged_score
from curation.logs.normalize.metadata import feedback_in, known, scalars, usage_facts
from curation.logs.normalize.payloads import read_tools
from curation.logs.normalize.spans import Span, SpanKind
from curation.logs.normalize.traces import TraceDraft, conversation_in
from curation.logs.normalize.values import number
from curation.model.conversation import LoggedScore, Rejection

_KINDS: dict[str, SpanKind] = {
    "LLM": "model",
    "CHAT_MODEL": "model",
    "TOOL": "tool",
    "RETRIEVER": "retriever",
}
_OF_A_RESPONSE = (
    "id",
    "object",
    "instructions",
    "previous_response_id",
    "conversation",
    "model",
    "usage",
)


def recognises(record: dict[str, Any]) -> bool:
    is_row = {"trace", "trace_id", "request_time"} <= set(record)
    return is_row or (
        "data" in record and first(record, "info.trace_id", "info.request_id") is not None
    )


def _traces(records: LogEntries) -> Groups[dict[str, Any]]:
    for place, entry in enumerate(records.entries()):
        yield entry if isinstance(entry, Rejection) else [GroupMember(place, entry, entry.value)]


def _assemble(records: list[dict[str, Any]]) -> TraceDraft:
    (record,) = records
    trace = object_at(record, "trace") or record
    info = object_at(trace, "info")
    # Without its spans, a trace still says what was asked and answered.
    spans = [_span(each) for each in objects_at(trace, "data.spans")] or [
        Span(
            "trace",
            input=first(trace, "data.request", "info.request_preview"),
            output=first(trace, "data.response", "info.response_preview"),
        )
    ]
    draft = conversation_in(spans)
    stated = object_at(info, "trace_metadata", "request_metadata") | object_at(info, "tags")
    draft.id = first(info, "trace_id", "request_id")
    draft.timestamp = first(info, "request_time", "timestamp_ms") or draft.timestamp
    # `mlflow.user` is whoever ran the program, and not the end user.
    draft.thread, draft.subject = (
        stated.get("mlflow.trace.session"),
        stated.get("mlflow.trace.user"),
    )
    draft.scores = [score for each in objects_at(info, "assessments") for score in _score(each)]
    own = {key: value for key, value in scalars(stated).items() if not key.startswith("mlflow.")}
    draft.metadata = own | _totals(info, stated) | draft.metadata | feedback_in(draft.scores)
    return draft


def _totals(info: dict[str, Any], stated: dict[str, Any]) -> dict[str, Any]:
    return usage_facts(object_at(stated, "mlflow.trace.tokenUsage")) | known(
        name=stated.get("mlflow.traceName"),
        cost_usd=number(object_at(stated, "mlflow.trace.cost").get("total_cost")),
        latency_ms=number(first(info, "execution_duration_ms", "execution_time_ms")),
        error="The trace failed." if first(info, "state", "status") == "ERROR" else None,
    )


def _span(record: dict[str, Any]) -> Span:
    attributes = {key: _value(each) for key, each in object_at(record, "attributes").items()}
    source = otel_span(record | {"attributes": None})
    source.attributes = attributes
    span = read_span(source)
    span.kind = _KINDS.get(as_text(attributes.get("mlflow.spanType")), span.kind)
    span.input = attributes.get("mlflow.spanInputs", span.input)
    span.output = attributes.get("mlflow.spanOutputs", span.output)
    span.call_id = as_text(attributes.get("tool_call_id")) or span.call_id
    if span.kind == "model":
        if messages := objects_at(attributes, "mlflow.chat.messages"):
            span.input, span.output = messages[:-1], messages[-1:]
        if attributes.get("object") == "response":
            # The Agents SDK's span has a response's other fields as attributes.
            span.output = {name: attributes.get(name) for name in _OF_A_RESPONSE} | {
                "output": span.output
            }
        span.tools = read_tools({"tools": attributes.get("mlflow.chat.tools")}) or span.tools
        span.facts |= usage_facts(attributes.get("mlflow.chat.tokenUsage")) | known(
            model=attributes.get("mlflow.llm.model")
            or first(span.output, "model")
            or first(span.input, "model"),
            cost_usd=number(first(attributes.get("mlflow.llm.cost"), "total_cost")),
        )
    return span


def _value(attribute: Any) -> Any:
    """Decode an attribute, since MLflow writes each one as JSON text."""
    try:
        return parse_json(attribute.encode()) if isinstance(attribute, str) else attribute
    except Unreadable:
        return attribute


def _score(assessment: dict[str, Any]) -> list[LoggedScore]:
    if assessment.get("valid") is False:  # Someone overrode it.
        return []
    return logged_score(
        first(assessment, "source.source_id") or "mlflow",
        first(assessment, "assessment_name", "name"),
        "error" if first(assessment, "feedback.error") else first(assessment, "feedback.value"),
        assessment.get("rationale"),
        by_person=first(assessment, "source.source_type") == "HUMAN",
    )


FORMAT = LogFormat(
    "mlflow", recognises, join=lambda records: traces_of(records, _traces, _assemble)
)
