"""LangSmith runs: listed, nested, bulk-exported, or posted and patched, with their feedback."""

from collections.abc import Iterator
from typing import Any

from curation.logs.files.field_names import first, object_at, objects_at
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.formats.log_format import LogFormat
from curation.logs.formats.trace_chains import joining_traces
from curation.logs.normalize.conversations import logged_score
from curation.logs.normalize.history import links_in
from curation.logs.normalize.metadata import feedback_in, finish_reason, known, scalars, usage_facts
from curation.logs.normalize.payloads import first_choice, read_tools
from curation.logs.normalize.spans import Span, SpanKind
from curation.logs.normalize.times import time_or_none
from curation.logs.normalize.traces import TraceDraft, conversation_in
from curation.logs.normalize.values import number
from curation.model.conversation import LoggedScore

_KINDS: dict[str, SpanKind] = {"llm": "model", "tool": "tool", "retriever": "retriever"}
_OWN_METADATA = ("ls_", "langgraph_", "langsmith_", "langchain_", "checkpoint_", "__")


def recognises(record: dict[str, Any]) -> bool:
    is_run = "run_type" in record and ("inputs" in record or "trace_id" in record)
    return (
        is_run
        or "dotted_order" in record
        or _is_feedback(record)
        or ("post" in record and "patch" in record)
        or any("dotted_order" in run for run in objects_at(record, "post", "patch"))
    )


def _is_feedback(record: dict[str, Any]) -> bool:
    return {"run_id", "key", "feedback_source"} <= set(record)


def _split(entry: FileEntry) -> Iterator[tuple[str, dict[str, Any]]]:
    record = entry.value
    for run in objects_at(record, "post") + objects_at(record, "patch") or [record]:
        # A dotted order begins with the root's start time, a Z and the root's id.
        root = as_text(run.get("dotted_order")).partition(".")[0].partition("Z")[2]
        trace = run.get("trace_id") or root or first(run, "parent_run_id", "run_id", "id")
        if trace is None:
            raise Unreadable("it is not a LangSmith run: it has no id")
        yield from ((as_text(trace), each) for each in _with_children(run))


def _with_children(run: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield run
    for child in objects_at(run, "child_runs"):
        yield from _with_children({"parent_run_id": _run_id(run)} | known(**child))


def _run_id(run: dict[str, Any]) -> str:
    return as_text(first(run, "id", "run_id"))


def _assemble(records: list[dict[str, Any]]) -> TraceDraft | None:
    runs: dict[str, dict[str, Any]] = {}
    for record in sorted(records, key=lambda record: "end_time" in known(**record)):
        if not _is_feedback(record):
            filled = {key: value for key, value in known(**record).items() if value != {}}
            runs[_run_id(record)] = runs.get(_run_id(record), {}) | filled
    if not runs:
        return None
    draft = conversation_in([_span(run) for run in runs.values()])
    root = next((run for run in runs.values() if run.get("parent_run_id") not in runs), records[0])
    draft.id = first(root, "trace_id", "id", "run_id")
    draft.scores = _scores(root, [record for record in records if _is_feedback(record)])
    # A run's own `session_id` is its project. The thread is in its metadata.
    draft.metadata = _metadata(root) | draft.metadata | feedback_in(draft.scores)
    return draft


def _span(run: dict[str, Any]) -> Span:
    span = Span(
        id=_run_id(run),
        parent=run.get("parent_run_id"),
        name=as_text(run.get("name")),
        kind=_KINDS.get(as_text(run.get("run_type")).lower(), "other"),
        start=time_or_none(run.get("start_time")),
        end=time_or_none(run.get("end_time")),
        input=decoded(run.get("inputs")),
        output=decoded(run.get("outputs")),
        error=as_text(run.get("error")) or None,
    )
    extra = object_at(run, "extra")
    span.call_id = extra.get("tool_call_id")
    if span.kind == "model":
        span.input = next(iter(first(span.input, "prompts") or ()), span.input)
        span.tools = read_tools(extra.get("invocation_params"))
        span.facts = _facts(run, span.output, extra)
        span.links = links_in(extra.get("invocation_params"), _of_the_response(span.output, extra))
    return span


def _of_the_response(outputs: Any, extra: dict[str, Any]) -> Any:
    """Find a response's own fields, which LangChain and the Agents SDK log apart from its text."""
    message = object_at(first_choice(first(outputs, "generations")), "message.kwargs", "message")
    metadata = object_at(extra, "metadata")
    return metadata if metadata.get("object") == "response" else message.get("response_metadata")


def _facts(run: dict[str, Any], outputs: Any, extra: dict[str, Any]) -> dict[str, Any]:
    generation = first_choice(first(outputs, "generations"))
    message = object_at(generation, "message.kwargs", "message")
    usage = message.get("usage_metadata") or first(outputs, "llm_output.token_usage")
    reason = first(generation, "generation_info.finish_reason")
    counts = usage_facts(usage) or usage_facts(run)
    return (counts or usage_facts(first(extra, "metadata.usage_metadata"))) | known(
        model=first(outputs, "llm_output.model_name")
        or first(extra, "metadata.ls_model_name", "invocation_params.model"),
        finish_reason=finish_reason(reason or first(message, "response_metadata.stop_reason")),
        cost_usd=number(run.get("total_cost")),
    )


def _metadata(root: dict[str, Any]) -> dict[str, Any]:
    stated = scalars(
        object_at(object_at(root, "extra"), "metadata")
        or object_at(root, "metadata", "custom_metadata")
    )
    own = {key: value for key, value in stated.items() if not key.lower().startswith(_OWN_METADATA)}
    totals = usage_facts(root) if number(root.get("total_tokens")) else {}
    return (
        known(
            name=root.get("name"),
            tags=decoded(root.get("tags")) or None,
            cost_usd=number(root.get("total_cost")),
        )
        | totals
        | own
    )


def _scores(root: dict[str, Any], feedback: list[dict[str, Any]]) -> list[LoggedScore]:
    found = []
    for each in feedback:
        by_person = first(each, "feedback_source.type") == "app"
        person = first(each, "feedback_source.user_name", "feedback_source.user_id")
        rater = person if by_person and person else "langsmith"
        answer = each["value"] if isinstance(each.get("value"), str) else each.get("score")
        found += logged_score(rater, each["key"], answer, each.get("comment"), by_person=by_person)
    for key, stats in object_at(root, "feedback_stats").items():
        if all(score.question != key for score in found):
            values = list(object_at(stats, "values"))
            found += logged_score(
                "langsmith", key, values[0] if len(values) == 1 else first(stats, "avg")
            )
    return found


FORMAT = LogFormat("langsmith", recognises, join=joining_traces(_split, _assemble))
