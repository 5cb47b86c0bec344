"""Langfuse: a downloaded trace, its API's objects, and bulk exports joined across files."""

from collections.abc import Iterator
from typing import Any, Literal

from curation.logs.files.field_names import first, object_at, objects_at
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.formats.log_format import LogFormat
from curation.logs.formats.trace_chains import joining_traces
from curation.logs.normalize.conversations import logged_score
from curation.logs.normalize.history import links_in
from curation.logs.normalize.metadata import feedback_in, known, scalars, usage_facts
from curation.logs.normalize.payloads import tool_definition
from curation.logs.normalize.spans import Span, SpanKind
from curation.logs.normalize.times import time_or_none
from curation.logs.normalize.traces import TraceDraft, conversation_in
from curation.logs.normalize.values import number
from curation.model.conversation import LoggedScore

Table = Literal["trace", "observation", "score"]
_ExportedRow = tuple[Table, dict[str, Any]]

_KINDS: dict[str, SpanKind] = {"GENERATION": "model", "TOOL": "tool", "RETRIEVER": "retriever"}
_TRACE_ID = ("traceId", "trace_id")
_PARENT_ID = ("parentObservationId", "parent_observation_id")
_WHOLE_TRACE = "trace"


def _table_of(record: dict[str, Any]) -> Table | None:
    def has(*keys: str) -> bool:
        return any(key in record for key in keys)

    if not has("id") or has("messages"):
        return None
    if has(*_PARENT_ID):
        return "observation"
    if has(*_TRACE_ID) and has("dataType", "data_type") and has("source"):
        return "score"
    if (
        has(*_TRACE_ID)
        and has("startTime", "start_time")
        and has("type")
        and has("projectId", "project_id", "level")
    ):
        return "observation"
    if any(map(_is_observation, objects_at(record, "observations"))):
        return "trace"
    is_trace = has("bookmarked", "htmlPath", "observations") or (
        has("projectId", "project_id") and has("release", "public")
    )
    return "trace" if is_trace and has("timestamp") else None


def _is_observation(row: dict[str, Any]) -> bool:
    is_typed = as_text(row.get("type")).upper() in (*_KINDS, "SPAN", "AGENT", "CHAIN")
    return is_typed and "id" in row and first(row, "startTime", "start_time") is not None


def recognises(record: dict[str, Any]) -> bool:
    return (
        bool(_table_of(record))
        or ("observations" in record and "trace" in record)
        or _is_manifest(record)
    )


def _is_manifest(record: dict[str, Any]) -> bool:
    """Whether it is the list of files that a bulk export writes beside them."""
    return "files" in record and "projectId" in record


def _split(entry: FileEntry) -> Iterator[tuple[str, _ExportedRow]]:
    record = entry.value
    trace = object_at(record, "trace") if "observations" in record else {}
    table = "trace" if trace else _table_of(record)
    if table == "trace":
        trace = trace or record
        trace_id = as_text(trace["id"])
        yield trace_id, ("trace", trace)
        for observation in objects_at(record, "observations") or objects_at(trace, "observations"):
            yield trace_id, ("observation", observation)
        for score in objects_at(trace, "scores") or objects_at(record, "scores"):
            yield trace_id, ("score", score)
    elif table and (trace_id := as_text(first(record, *_TRACE_ID))):
        yield trace_id, (table, record)
    elif table != "score" and not _is_manifest(record):  # A session's score names no trace.
        raise Unreadable("it is not a Langfuse trace, observation or score")


def _assemble(rows: list[_ExportedRow]) -> TraceDraft | None:
    trace = _merged(rows, "trace")[:1]
    observations = _merged(rows, "observation")
    if not trace and not observations:
        return None  # Scores for a trace of an earlier export.
    own_ids = {each.get("id") for each in observations}
    spans = [_span(each, own_ids) for each in observations] + [_trace_span(each) for each in trace]
    draft = conversation_in(spans)
    tops = [each for each in observations if first(each, *_PARENT_ID) not in own_ids]
    about = {
        key: value for row in (*observations, *tops, *trace) for key, value in known(**row).items()
    }
    draft.id = trace[0]["id"] if trace else first(about, *_TRACE_ID)
    draft.thread = first(about, "sessionId", "session_id")
    draft.subject = first(about, "userId", "user_id")
    draft.scores = [score for each in _merged(rows, "score") for score in _score(each)]
    draft.metadata = (
        _metadata(about, (trace or tops or observations)[0])
        | draft.metadata
        | feedback_in(draft.scores)
    )
    return draft


def _merged(rows: list[_ExportedRow], table: Table) -> list[dict[str, Any]]:
    """Merge the versions of each row, since an updated row is exported again. The latest wins."""
    merged: dict[Any, dict[str, Any]] = {}
    own = [row for name, row in rows if name == table]
    for row in sorted(own, key=lambda row: as_text(first(row, "updatedAt", "updated_at"))):
        key = row.get("id") or len(merged)
        merged[key] = merged.get(key, {}) | known(**row)
    return list(merged.values())


def _trace_span(trace: dict[str, Any]) -> Span:
    start = time_or_none(trace.get("timestamp"))
    return Span(
        _WHOLE_TRACE, start=start, input=_logged(trace, "input"), output=_logged(trace, "output")
    )


def _logged(row: dict[str, Any], key: str) -> Any:
    return None if row.get(key) == "null" else row.get(key)


def _span(observation: dict[str, Any], own_ids: set[Any]) -> Span:
    parent = first(observation, *_PARENT_ID)
    stated = as_text(observation.get("type")).upper()
    span = Span(
        id=as_text(observation["id"]),
        parent=as_text(parent) if parent in own_ids else _WHOLE_TRACE,
        name=as_text(observation.get("name")),
        kind=_KINDS.get(stated, "other"),
        start=time_or_none(first(observation, "startTime", "start_time")),
        end=time_or_none(first(observation, "endTime", "end_time")),
    )
    if stated not in ("EMBEDDING", "EVALUATOR"):
        span.input, span.output = _logged(observation, "input"), _logged(observation, "output")
    if observation.get("level") == "ERROR":
        span.error = as_text(first(observation, "statusMessage", "status_message")) or "It failed."
    if span.kind == "model":
        _set_tools_apart(span)
        span.facts = _facts(observation)
        span.links = links_in(None, object_at(observation, "metadata"))
    return span


def _set_tools_apart(span: Span) -> None:
    """Take out the tool definitions, which the LangChain integration logs as tool messages."""
    sent = decoded(span.input)
    if not isinstance(sent, list):
        return

    def is_definition(message: Any) -> bool:
        defines = first(message, "content.function.name", "content.input_schema")
        return first(message, "role") == "tool" and bool(defines) and "tool_call_id" not in message

    span.tools = [tool_definition(each["content"]) for each in sent if is_definition(each)]
    span.input = [each for each in sent if not is_definition(each)]


def _facts(observation: dict[str, Any]) -> dict[str, Any]:
    usage = object_at(observation, "usageDetails", "usage_details", "usage")
    costs = object_at(observation, "costDetails", "cost_details")
    cost = costs.get("total") or first(
        observation, "totalCost", "total_cost", "calculatedTotalCost"
    )
    return usage_facts(_with_details(usage)) | known(
        model=first(observation, "model", "provided_model_name", "providedModelName"),
        cost_usd=number(cost) or None,
    )


def _with_details(usage: dict[str, Any]) -> dict[str, Any]:
    """Add back what Langfuse takes out of the counts, such as `input_cached_tokens`."""
    sides = {
        side: sum(number(count) or 0 for name, count in usage.items() if name.startswith(side))
        for side in ("input", "output")
    }
    return (
        usage | sides if "input" in usage and sum(sides.values()) == usage.get("total") else usage
    )


def _metadata(about: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    return known(
        name=first(about, "traceName", "trace_name") or top.get("name"),
        environment=about.get("environment"),
        release=about.get("release"),
        version=top.get("version"),
        tags=decoded(about.get("tags")) or None,
    ) | scalars(object_at(top, "metadata"))


def _score(score: dict[str, Any]) -> list[LoggedScore]:
    by_person = score.get("source") == "ANNOTATION"
    author = first(score, "authorUserId", "author_user_id") if by_person else None
    answer = first(score, "stringValue", "string_value", "value")
    if first(score, "dataType", "data_type") in ("CORRECTION", "TEXT"):
        return []
    return logged_score(
        author or "langfuse", score.get("name"), answer, score.get("comment"), by_person=by_person
    )


FORMAT = LogFormat("langfuse", recognises, join=joining_traces(_split, _assemble))
