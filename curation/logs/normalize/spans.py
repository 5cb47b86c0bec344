"""The spans of a trace, whichever tool recorded them, and how they nest."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any, Literal

from curation.logs.files.field_names import first
from curation.logs.files.json_values import decoded
from curation.logs.normalize.content import holds_blocks, marked_as_error, text_in
from curation.logs.normalize.history import NO_LINKS, Links
from curation.logs.normalize.messages import is_message

SpanKind = Literal["model", "tool", "retriever", "other"]

LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(slots=True, repr=False, eq=False)
class Span:
    """One step of a trace. `input` and `output` are as logged: messages, text or any other JSON."""

    id: str
    parent: str | None = None
    name: str = ""
    kind: SpanKind = "other"
    start: datetime | None = None
    end: datetime | None = None
    input: Any = None
    output: Any = None
    error: str | None = None
    call_id: str | None = None
    # The tools that a model was offered, or a tool's own definition.
    tools: list[dict[str, Any]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    # Ids that the tracer keeps apart from the input and the output.
    links: Links = NO_LINKS
    # Whether the tracer reached a limit before it had logged the end of the prompt.
    is_cut: bool = False


class SpanTree:
    def __init__(self, spans: list[Span]) -> None:
        self._by_id = {span.id: span for span in spans}
        self.spans = sorted(self._by_id.values(), key=lambda span: span.start or LONG_AGO)

    def above(self, span: Span) -> list[Span]:
        """Return a span's ancestors, nearest first."""
        found: dict[str, Span] = {}
        while (parent := self._by_id.get(span.parent or "")) and parent.id not in found:
            found[parent.id] = span = parent
        return list(found.values())

    def innermost(self, spans: list[Span]) -> list[Span]:
        """Drop the spans that wrap others, since a framework and its client often log one step."""
        wrappers = {each for span in spans for each in self._above_within_tool(span)}
        return [span for span in spans if span not in wrappers]

    def _above_within_tool(self, span: Span) -> list[Span]:
        return list(takewhile(lambda each: each.kind != "tool", self.above(span)))

    def outside_tools(self, spans: list[Span]) -> list[Span]:
        outside = [span for span in spans if all(each.kind != "tool" for each in self.above(span))]
        return outside or spans

    def of_kind(self, kind: SpanKind) -> list[Span]:
        return [span for span in self.spans if span.kind == kind]


def opened(value: Any) -> Any:
    """Decode a logged value. Tools log JSON, so even plain text may be in quotation marks."""
    value = decoded(value)
    if isinstance(value, str) and value.startswith('"'):
        inner = decoded(f"[{value}]")
        return inner[0] if isinstance(inner, list) and len(inner) == 1 else value
    return value


def result_of(tool: Span) -> str:
    if tool.error:
        return marked_as_error(tool.error)
    output = opened(tool.output)
    if isinstance(output, dict) and output.keys() == {"output"}:  # As LangSmith wraps a value.
        output = output["output"]
    # A tool's own data may have a `content` too, beside other fields that must be kept.
    content = first(output, "content")
    is_wrapped = is_message(output) or (isinstance(content, list) and holds_blocks(content))
    return text_in(content if is_wrapped and content else output)
