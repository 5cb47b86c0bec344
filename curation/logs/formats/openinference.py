"""OpenInference's conventions for spans, as Arize and Phoenix write them."""

from typing import Any

from curation.logs.files.field_names import first, object_at, objects_at, objects_in
from curation.logs.files.json_values import as_text, decoded
from curation.logs.formats.otel_exports import Attributes, OtelSpan, branch
from curation.logs.normalize.conversations import logged_score
from curation.logs.normalize.history import links_in
from curation.logs.normalize.metadata import finish_reason, known, usage_facts
from curation.logs.normalize.payloads import tool_definition
from curation.logs.normalize.spans import Span, SpanKind
from curation.logs.normalize.values import number
from curation.model.conversation import LoggedScore

_KIND = "openinference.span.kind"
_KINDS: dict[str, SpanKind] = {"LLM": "model", "TOOL": "tool", "RETRIEVER": "retriever"}


def is_used_by(source: OtelSpan) -> bool:
    return _KIND in source.attributes or _has_messages(source.attributes)


def _has_messages(attributes: Attributes) -> bool:
    """Whether it is a model's span, even if its kind was dropped at the limit on attributes."""
    return any(key.startswith(("llm.input_messages", "llm.output_messages")) for key in attributes)


def fill(span: Span, source: OtelSpan) -> None:
    """Fill in a span from these attributes, which override the GenAI ones."""
    attributes = source.attributes
    kind = as_text(attributes.get(_KIND, "LLM")).upper()
    span.kind = _KINDS.get(kind, span.kind)
    if kind == "EMBEDDING":
        return
    span.input = (
        _messages(attributes, "llm.input_messages")
        or span.input
        or branch(attributes, "input.value")
    )
    span.output = (
        _messages(attributes, "llm.output_messages")
        or _documents(attributes)
        or span.output
        or branch(attributes, "output.value")
    )
    span.name = as_text(attributes.get("tool.name")) or span.name
    span.call_id = first(attributes, "tool.id", "tool_call.id") or span.call_id
    if span.kind == "model":
        schemas = (object_at(tool, "tool.json_schema") for tool in _listed(attributes, "llm.tools"))
        span.tools = [tool_definition(schema) for schema in schemas if schema] or span.tools
        request, response = (object_at(attributes, f"{side}.value") for side in ("input", "output"))
        request = object_at(attributes, "llm.invocation_parameters") | request
        span.links = span.links.completed_by(links_in(request, response))
        span.facts |= usage_facts(branch(attributes, "llm.token_count")) | known(
            model=first(attributes, "llm.response.model_name", "llm.model_name"),
            cost_usd=number(attributes.get("llm.cost.total")),
            finish_reason=finish_reason(attributes.get("llm.finish_reason")),
        )
    elif span.kind == "tool":
        stated = known(
            description=first(attributes, "tool.description"),
            parameters=branch(attributes, "tool.parameters"),
        )
        span.tools = [tool_definition({"name": span.name} | stated)] if stated else span.tools


def _listed(attributes: Attributes, name: str) -> list[dict[str, Any]]:
    return objects_in(branch(attributes, name))


def _messages(attributes: Attributes, name: str) -> list[dict[str, Any]]:
    usual_role = "user" if "input" in name else "assistant"
    return [_message(each, usual_role) for each in _listed(attributes, name)]


def _message(fields: dict[str, Any], usual_role: str) -> dict[str, Any]:
    blocks = [
        {
            "type": first(each, "message_content.type") or "text",
            "text": first(each, "message_content.text"),
        }
        for each in objects_at(fields, "message.contents")
    ]
    calls = [
        {
            "id": first(each, "tool_call.id"),
            "name": first(each, "tool_call.function.name"),
            "arguments": first(each, "tool_call.function.arguments"),
        }
        for each in objects_at(fields, "message.tool_calls")
    ]
    if name := first(fields, "message.function_call_name"):
        calls.append(
            {"name": name, "arguments": first(fields, "message.function_call_arguments_json")}
        )
    call_id = first(fields, "message.tool_call_id")
    return {
        "role": "tool" if call_id and not calls else first(fields, "message.role") or usual_role,
        "content": blocks or first(fields, "message.content") or "",
        "name": first(fields, "message.name"),
        "tool_calls": calls,
        "tool_call_id": call_id,
    }


def _documents(attributes: Attributes) -> list[dict[str, Any]]:
    return [
        {
            "id": first(each, "document.id"),
            "text": first(each, "document.content"),
            "metadata": decoded(first(each, "document.metadata")),
        }
        for each in _listed(attributes, "retrieval.documents")
    ]


def scores(source: OtelSpan) -> list[LoggedScore]:
    found = []
    for kind in ("annotation", "evaluation"):
        for each in _listed(source.attributes, f"{kind}s") + _listed(
            source.attributes, f"trace.{kind}s"
        ):
            by_person = first(each, f"{kind}.annotator_kind") == "HUMAN"
            found += logged_score(
                first(each, f"{kind}.identifier") or "openinference",
                first(each, f"{kind}.name"),
                first(each, f"{kind}.label", f"{kind}.score"),
                first(each, f"{kind}.explanation"),
                by_person=by_person,
            )
    return found
