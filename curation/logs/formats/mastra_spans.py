"""Mastra's spans, as its storage, its own exporters and its OpenTelemetry exporter write them.

A generation has a step for each call of the model. A step logs its prompt with only the names of
earlier tool calls, so the conversation is the generation's prompt and then what each step did.
"""

import re
from typing import Any

from curation.logs.files.field_names import first, object_at, objects_at
from curation.logs.files.json_values import as_text, decoded
from curation.logs.formats.otel_exports import Attributes, OtelSpan, otel_span
from curation.logs.normalize.history import NO_LINKS
from curation.logs.normalize.metadata import error_text, known, scalars
from curation.logs.normalize.spans import Span, SpanTree, opened, result_of

TYPE = "mastra.span.type"

_GENERATIONS = ("model_generation", "llm_generation")
_CALLS = (*_GENERATIONS, "model_step", "model_inference")
_RUNS = ("agent_run", "workflow_run")
# Mastra keeps the first 50 items of a list, unless it is told otherwise.
_CUT_LIST = re.compile(r"\[…\d+ more items\]")


def recognises(record: dict[str, Any]) -> bool:
    is_stored = "spanType" in record and "spanId" in record and "startedAt" in record
    return "traceId" in record and (is_stored or {"type", "isRootSpan"} <= record.keys())


def as_otel(record: dict[str, Any]) -> OtelSpan:
    """Give a span of Mastra's own the attributes that its OpenTelemetry exporter would."""
    kind = as_text(first(record, "spanType", "type"))
    own, metadata = object_at(record, "attributes"), object_at(record, "metadata")
    times = known(startTime=record.get("startedAt"), endTime=record.get("endedAt"))
    span = otel_span(record | times | {"attributes": None})
    span.error = error_text(decoded(first(record, "errorInfo", "error")))
    span.resource = known(**{"service.name": record.get("serviceName")})
    attributes = {
        TYPE: kind,
        f"mastra.{kind}.input": record.get("input"),
        f"mastra.{kind}.output": record.get("output"),
        "gen_ai.conversation.id": first(record, "threadId") or own.get("conversationId"),
        "user.id": first(record, "userId", "resourceId"),
    } | {f"mastra.metadata.{name}": value for name, value in scalars(metadata).items()}
    if kind == "agent_run":
        attributes["gen_ai.agent.name"] = record.get("entityName")
    elif kind in _CALLS:
        attributes |= _of_a_call(own)
    elif kind.endswith("tool_call"):
        attributes |= {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": first(record, "entityId", "entityName") or own.get("toolId"),
            "gen_ai.tool.call.id": own.get("toolCallId"),
            "gen_ai.tool.description": own.get("toolDescription"),
        }
    span.attributes = known(**attributes)
    return span


def _of_a_call(own: dict[str, Any]) -> Attributes:
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": own.get("model"),
        "gen_ai.response.model": own.get("responseModel"),
        "gen_ai.response.finish_reasons": own.get("finishReason"),
        "gen_ai.usage": own.get("usage"),
        "gen_ai.tool.definitions": own.get("tools"),
    }


def fill(spans: list[Span], sources: list[OtelSpan]) -> None:
    """Give each generation its messages. The spans inside it keep only their tokens."""
    kinds, chunks = {}, {}
    for span, source in zip(spans, sources, strict=True):
        kinds[span] = kind = as_text(source.attributes.get(TYPE))
        if kind in (*_CALLS, *_RUNS) or (kind and span.kind == "tool"):
            span.input = source.attributes.get(f"mastra.{kind}.input", span.input)
            span.output = source.attributes.get(f"mastra.{kind}.output", span.output)
        elif kind == "model_chunk":
            output = decoded(source.attributes.get("mastra.model_chunk.output"))
            chunks[span] = as_text(first(output, "text"))
    if not any(kinds.values()):
        return
    tree = SpanTree(spans)
    for generation in (span for span in tree.spans if kinds[span] in _GENERATIONS):
        inside = [span for span in tree.spans if _owner(span, tree, kinds) is generation]
        steps = [span for span in inside if kinds[span] == "model_step" and span.output]
        # Earlier versions put the tools beside the generation.
        tools = [s for s in tree.of_kind("tool") if s in inside or s.parent == generation.parent]
        generation.kind, generation.links = "model", NO_LINKS
        if _CUT_LIST.fullmatch(as_text(_last_message(generation))):
            generation.input, generation.is_cut = None, True
        replies = []
        for step in steps or [generation]:
            own = [chunks[span] for span in inside if span in chunks and step in tree.above(span)]
            replies += _said(step, tools, _thoughts_in(own, step, generation))
        generation.output = replies or generation.output
        for span in inside:
            if kinds[span] in _CALLS:
                span.input = span.output = None
    for span in spans:
        if kinds[span] in _RUNS and (text := first(decoded(span.output), "object", "text")):
            span.output = text


def _last_message(generation: Span) -> Any:
    listed = first(decoded(generation.input), "messages")
    return listed[-1] if isinstance(listed, list) else None


def _owner(span: Span, tree: SpanTree, kinds: dict[Span, str]) -> Span | None:
    """Return the generation that a span is in. A sub-agent's spans are in its own."""
    return next((each for each in tree.above(span) if kinds[each] in _GENERATIONS), None)


def _reasoning(span: Span) -> str:
    output = decoded(span.output)
    pieces = (first(each, "text", "payload.text") for each in objects_at(output, "reasoning"))
    return as_text(first(output, "reasoningText")) or "".join(map(as_text, pieces))


def _thoughts_in(chunks: list[str], step: Span, generation: Span) -> str:
    """Find a step's part of the generation's reasoning. An exported chunk does not say its type."""
    whole, spoken = _reasoning(generation), as_text(first(decoded(step.output), "text"))
    return "".join(text for text in chunks if text in whole and text not in spoken)


def _said(step: Span, tools: list[Span], thoughts: str) -> list[dict[str, Any]]:
    """Return a step's reply, and the results of its calls, which it takes out of `tools`."""
    output = decoded(step.output)
    if not isinstance(output, dict):
        return []
    calls = [each.get("payload", each) for each in objects_at(output, "toolCalls")]
    text = as_text(first(output, "text", "object"))
    reply = {"role": "assistant", "content": text, "tool_calls": calls}
    reply["reasoning"] = _reasoning(step) or thoughts
    results = []
    for call in calls:
        named = [tool for tool in tools if tool.name == call.get("toolName")]
        by_id = [tool for tool in tools if tool.call_id and tool.call_id == call.get("toolCallId")]
        alike = [tool for tool in named if opened(tool.input) == first(call, "args", "input")]
        if tool := next(iter(by_id + alike + [each for each in named if not each.call_id]), None):
            tools.remove(tool)
            call_id = call.get("toolCallId")
            results.append({"role": "tool", "content": result_of(tool), "tool_call_id": call_id})
    return [reply, *results]
