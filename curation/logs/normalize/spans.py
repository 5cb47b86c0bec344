"""The steps of a trace, and how they nest."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any, Literal

SpanKind = Literal["model", "tool", "retriever", "other"]

LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(slots=True, repr=False, eq=False)
class Span:
    """`input` and `output` are as logged: messages, an API's bodies, text or any other JSON."""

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
    tools: list[dict[str, Any]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)


class Tree:
    def __init__(self, spans: list[Span]) -> None:
        self._by_id = {span.id: span for span in spans}
        self.spans = sorted(self._by_id.values(), key=lambda span: span.start or LONG_AGO)

    def above(self, span: Span) -> list[Span]:
        """Its ancestors, nearest first."""
        found: dict[str, Span] = {}
        while (parent := self._by_id.get(span.parent or "")) and parent.id not in found:
            found[parent.id] = span = parent
        return list(found.values())

    def innermost(self, spans: list[Span]) -> list[Span]:
        """A framework and the client beneath it often both record the same step."""
        wrappers = {each for span in spans for each in self._above_within_tool(span)}
        return [span for span in spans if span not in wrappers]

    def _above_within_tool(self, span: Span) -> list[Span]:
        return list(takewhile(lambda each: each.kind != "tool", self.above(span)))

    def outside_tools(self, spans: list[Span]) -> list[Span]:
        outside = [span for span in spans if all(each.kind != "tool" for each in self.above(span))]
        return outside or spans

    def of_kind(self, kind: SpanKind) -> list[Span]:
        return [span for span in self.spans if span.kind == kind]
