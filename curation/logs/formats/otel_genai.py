"""OpenTelemetry's GenAI conventions: message attributes, indexed attributes and events.

Also the attributes of Vercel's AI SDK, Google's ADK, OpenLLMetry and Langfuse's SDK.
"""

from typing import Any

from curation.logs.files.field_names import first, object_at, objects_at
from curation.logs.files.json_values import as_text, decoded
from curation.logs.formats.otel_exports import Attributes, OtelSpan, branch
from curation.logs.normalize.content import holds_blocks
from curation.logs.normalize.conversations import logged_score
from curation.logs.normalize.history import Links, links_in
from curation.logs.normalize.messages import are_messages, is_message
from curation.logs.normalize.metadata import finish_reason, known, usage_facts
from curation.logs.normalize.payloads import asked, tool_definition, with_system
from curation.logs.normalize.spans import Span, SpanKind
from curation.logs.normalize.values import number
from curation.model.conversation import LoggedScore

_KINDS: dict[str, SpanKind] = {
    **dict.fromkeys(
        ("chat", "text_completion", "completion", "generate_content", "generation"), "model"
    ),
    **dict.fromkeys(("execute_tool", "tool", "ai.toolCall"), "tool"),
    **dict.fromkeys(("retrieval", "retriever"), "retriever"),
}
_KIND = (
    "gen_ai.operation.name",
    "llm.request.type",
    "traceloop.span.kind",
    "langfuse.observation.type",
)
_MODEL = (
    "gen_ai.response.model",
    "gen_ai.request.model",
    "ai.model.id",
    "langfuse.observation.model.name",
)
_INPUT = (
    "gen_ai.tool.call.arguments",
    "gcp.vertex.agent.tool_call_args",
    "gcp.vertex.agent.llm_request",
    "ai.prompt.messages",
    "ai.toolCall.args",
    "ai.toolCall.input",
    "traceloop.entity.input",
    "langfuse.observation.input",
)
_OUTPUT = (
    "gen_ai.tool.call.result",
    "gen_ai.retrieval.documents",
    "gcp.vertex.agent.tool_response",
    "gcp.vertex.agent.llm_response",
    "ai.toolCall.result",
    "ai.toolCall.output",
    "traceloop.entity.output",
    "langfuse.observation.output",
)


def fill(span: Span, source: OtelSpan) -> None:
    # ADK writes an empty object where it has nothing to log.
    attributes = {
        name: value
        for name, value in source.attributes.items()
        if value != "{}" or not name.startswith("gcp.")
    }
    if attributes.get("gen_ai.tool.name") == "(merged tools)":
        return  # ADK repeats the results of parallel calls in one more span.
    for name, fields in source.events:
        if name.startswith(("gen_ai.content.", "gen_ai.client.inference.")):
            attributes = fields | attributes
    span.input = (
        _prompt(attributes, source) or branch(attributes, *_INPUT) or _ai_sdk_prompt(attributes)
    )
    span.output = _reply(attributes, source) or branch(attributes, *_OUTPUT)
    span.kind = _kind(attributes, span)
    span.name = as_text(first(attributes, "gen_ai.tool.name", "ai.toolCall.name")) or span.name
    span.call_id = first(attributes, "gen_ai.tool.call.id", "ai.toolCall.id")
    if span.kind == "model":
        span.tools = _tools(attributes)
        span.facts = _facts(attributes, span.output)
        span.links = _links(attributes)
    elif span.kind == "tool" and (description := attributes.get("gen_ai.tool.description")):
        span.tools = [tool_definition({"name": span.name, "description": description})]


def _links(attributes: Attributes) -> Links:
    response = as_text(first(attributes, "gen_ai.response.id", "ai.response.id")) or None
    streamed = links_in(None, decoded(branch(attributes, "langfuse.observation.metadata")))
    return Links(response).completed_by(streamed)


def _kind(attributes: Attributes, span: Span) -> SpanKind:
    stated = as_text(first(attributes, *_KIND, "ai.operationId"))
    if stated in _KINDS:
        return _KINDS[stated]
    names_a_model = first(attributes, *_MODEL) and "embed" not in stated
    is_agent = stated in ("invoke_agent", "invoke_workflow", "agent", "workflow")
    has_messages = not stated and are_messages(first(span.input, "messages") or decoded(span.input))
    return "model" if (names_a_model or has_messages) and not is_agent else "other"


def _prompt(attributes: Attributes, source: OtelSpan) -> Any:
    sent = decoded(branch(attributes, "gen_ai.input.messages", "gen_ai.prompt"))
    if isinstance(sent, dict) and set(sent) <= {"name", "version"}:  # A template's, with no text.
        sent = None
    sent = sent or [
        _event_message(name.split(".")[1], fields)
        for name, fields in source.events
        if name.startswith("gen_ai.") and name.endswith(".message") and not _is_elided(fields)
    ]
    if not sent or not isinstance(sent, list):
        return sent
    system = decoded(attributes.get("gen_ai.system_instructions"))
    return {"system": system, "messages": [_message(each, "user") for each in sent]}


def _reply(attributes: Attributes, source: OtelSpan) -> Any:
    given = decoded(branch(attributes, "gen_ai.output.messages", "gen_ai.completion"))
    if isinstance(given, list):
        return [_message(each, "assistant") for each in given]
    for name, fields in source.events:
        if name == "gen_ai.choice" and not _is_elided(fields):
            message = decoded(branch(_body(fields), "message"))
            if not isinstance(message, dict):
                message = {"content": message or branch(_body(fields), "content")}
            return [
                _event_message("assistant", message)
                | known(finish_reason=_body(fields).get("finish_reason"))
            ]
    return _ai_sdk_reply(attributes) or given


def _ai_sdk_prompt(attributes: Attributes) -> Any:
    """Read the prompt as the application gave it, which may be one text."""
    given = object_at(attributes, "ai.prompt")
    return with_system(given.get("system"), asked(first(given, "messages", "prompt"))) or None


def _ai_sdk_reply(attributes: Attributes) -> list[dict[str, Any]]:
    def logged(name: str) -> Any:
        return first(attributes, f"ai.response.{name}", f"ai.result.{name}")

    text, calls = logged("text") or logged("object"), decoded(logged("toolCalls"))
    reply = {"content": text, "tool_calls": calls, "reasoning": logged("reasoning")}
    return [{"role": "assistant"} | reply] if any(reply.values()) else []


def _is_elided(fields: Attributes) -> bool:
    return fields.get("content") == "<elided>"


def _body(fields: Attributes) -> Attributes:
    return object_at(fields, "gen_ai.event.content") or fields


def _event_message(role: str, fields: Attributes) -> dict[str, Any]:
    body = _body(fields)
    # ADK logs each of Gemini's messages, whoever said it, as the content of a user's event.
    if objects_at(content := branch(body, "content"), "parts"):
        return {"role": content.get("role") or role, "parts": content["parts"]}
    return known(
        role=role,
        content=body.get("content") or "",
        tool_calls=body.get("tool_calls"),
        refusal=body.get("refusal"),
        tool_call_id=body.get("id") if role == "tool" else None,
    )


def _message(message: Any, usual_role: str) -> Any:
    """Read one message. An attribute holds only text, so content blocks are in it as JSON."""
    if not isinstance(message, dict):
        return {"role": usual_role, "content": message}
    blocks = decoded(message.get("content"))
    opened = {"content": blocks} if isinstance(blocks, list) and holds_blocks(blocks) else {}
    if isinstance(message.get("parts"), list):
        opened["parts"] = [_with_summary_opened(each) for each in message["parts"]]
    role = {} if is_message(message) else {"role": usual_role}
    return {"content": None} | role | message | opened


def _with_summary_opened(part: Any) -> Any:
    """Decode the summary of a model's reasoning, which OpenLLMetry logs as JSON text."""
    summary = objects_at(part, "content") if first(part, "type") == "reasoning" else []
    return part | {"content": summary} if holds_blocks(summary) else part


def _tools(attributes: Attributes) -> list[dict[str, Any]]:
    names = ("gen_ai.tool.definitions", "llm.request.functions", "ai.prompt.tools")
    listed = decoded(branch(attributes, *names))
    tools = map(decoded, listed) if isinstance(listed, list) else ()
    return [tool_definition(tool) for tool in tools if isinstance(tool, dict)]


def _facts(attributes: Attributes, output: Any) -> dict[str, Any]:
    usage = decoded(
        branch(attributes, "gen_ai.usage", "ai.usage", "langfuse.observation.usage_details")
    )
    reason = decoded(
        first(attributes, "gen_ai.response.finish_reasons", "ai.response.finishReason")
    )
    last = output[-1] if isinstance(output, list) and output else None
    # Here the input count already includes cached tokens.
    counts = (
        {key: each for key, each in usage.items() if "cache" not in key}
        if isinstance(usage, dict)
        else {}
    )
    return usage_facts(counts) | known(
        model=first(attributes, *_MODEL),
        finish_reason=finish_reason(reason or first(last, "finish_reason")),
        cost_usd=number(first(attributes, "gen_ai.usage.cost", "operation.cost")),
    )


def scores(source: OtelSpan) -> list[LoggedScore]:
    results = (fields for name, fields in source.events if name == "gen_ai.evaluation.result")
    return [
        score
        for fields in results
        for score in logged_score(
            "otel",
            fields.get("gen_ai.evaluation.name"),
            first(fields, "gen_ai.evaluation.score.label", "gen_ai.evaluation.score.value"),
            fields.get("gen_ai.evaluation.explanation"),
        )
    ]
