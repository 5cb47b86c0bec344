"""Builds one conversation from the spans of a trace, whichever tool recorded them.

Calls that extend one another form a chain, and the outermost agent's chain is the conversation. A
pipeline of separate prompts has no such chain, so it is shown as its own question and answer.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any, Literal

from curation.logs.files.field_names import first, keys_named
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.records import Unreadable
from curation.logs.normalize.content import Turn, marked_as_error, text_in, turn_key, without_system
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.messages import is_message
from curation.logs.normalize.metadata import known, response_facts, summed
from curation.logs.normalize.payloads import (
    INPUT_NAMES,
    OUTPUT_NAMES,
    answered,
    asked,
    read_documents,
    read_tools,
    reply_messages,
    with_system,
)
from curation.logs.normalize.times import milliseconds_between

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
    tools: list[dict[str, Any]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)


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


@dataclass(slots=True, repr=False, eq=False)
class _ModelCall:
    span: Span
    prompt: list[Turn]
    reply: list[Turn]


def conversation_in(spans: list[Span]) -> ConversationDraft:
    tree = SpanTree(spans)
    spoken = tree.innermost([span for span in tree.of_kind("model") if span.input or span.output])
    chains = _chains([_model_call(span) for span in tree.outside_tools(spoken)])
    whole = _whole(tree, spoken)
    main = _main_chain(chains, whole)
    draft = _from_chain(main[-1], tree) if main else _from_pipeline(whole, tree)
    draft.documents = _retrieved(tree) + draft.documents
    draft.timestamp = next((span.start for span in tree.spans if span.start), None)
    draft.metadata = _facts(tree, main[-1].span if main else None)
    return draft


def _model_call(span: Span) -> _ModelCall:
    output = decoded(span.output)
    reply = answered(output if reply_messages(output) else span.output) if span.output else []
    return _ModelCall(span, with_system(_instructions(output), asked(span.input)), reply)


def _instructions(response: Any) -> Any:
    return first(response, "instructions") if first(response, "object") == "response" else None


def _chains(calls: list[_ModelCall]) -> list[list[_ModelCall]]:
    """Group the calls into chains, in the order in which the chains ended."""
    chains: list[list[_ModelCall]] = []
    for call in calls:
        chain = next((each for each in reversed(chains) if _extends(call, each[-1])), [])
        chains = [each for each in chains if each is not chain] + [[*chain, call]]
    return chains


def _extends(later: _ModelCall, earlier: _ModelCall) -> bool:
    """Whether a call continues another. It compares prompts, as frameworks rewrite replies."""
    before, after = without_system(earlier.prompt), without_system(later.prompt)
    if len(after) <= len(before):  # A retry sends the same prompt.
        return later.prompt == earlier.prompt
    return all(turn_key(one) == turn_key(other) for one, other in zip(before, after, strict=False))


def _whole(tree: SpanTree, calls: list[Span]) -> Span | None:
    """Find the outermost span that says what the application was asked and what it answered."""
    around = [set(tree.above(call)) for call in calls]
    told = [span for span in tree.of_kind("other") if span.input and (span.output or span.error)]
    fitting = [span for span in told if all(span in above for above in around)]
    return min(fitting, key=lambda span: len(tree.above(span)), default=None)


def _main_chain(chains: list[list[_ModelCall]], whole: Span | None) -> list[_ModelCall]:
    if not chains:
        return []
    last = chains[-1]
    began = last[0].span.start or LONG_AGO
    encloses_the_rest = all(began <= (chain[0].span.start or LONG_AGO) for chain in chains)
    if whole is None:
        by_size = max(reversed(chains), key=lambda chain: len(without_system(chain[-1].prompt)))
        return last if encloses_the_rest else by_size
    return last if encloses_the_rest and _gave_the_answer(last[-1], whole) else []


def _gave_the_answer(call: _ModelCall, whole: Span) -> bool:
    """Whether the user got this call's reply, and not another text, as after a guardrail."""
    said = call.reply[-1]["content"].strip() if call.reply else ""
    shown = answered(_opened(whole.output))[-1]["content"].strip()
    return said in shown or shown in said or decoded(shown) is not shown


def _opened(value: Any) -> Any:
    """Decode a logged value. Tools log JSON, so even plain text may be in quotation marks."""
    opened = decoded(value)
    if isinstance(opened, str) and opened.startswith('"'):
        inner = decoded(f"[{opened}]")
        return inner[0] if isinstance(inner, list) and len(inner) == 1 else opened
    return opened


def _from_chain(last: _ModelCall, tree: SpanTree) -> ConversationDraft:
    messages = _results_matched(last.prompt + last.reply)
    failed = {span.call_id for span in tree.of_kind("tool") if span.error and span.call_id}
    for turn in messages:
        if turn.get("tool_call_id") in failed:
            turn["content"] = marked_as_error(turn["content"])
    span = last.span
    tools = span.tools or read_tools(decoded(span.input)) or read_tools(decoded(span.output))
    return ConversationDraft(messages, tools=tools)


def _results_matched(messages: list[Turn]) -> list[Turn]:
    """Link results to their calls, for tracers that log the two under different ids."""
    answered_ids = {turn.get("tool_call_id") for turn in messages}
    made = {call["id"] for turn in messages for call in turn.get("tool_calls", ())}
    open_ids: list[str] = []
    for turn in messages:
        if calls := turn.get("tool_calls"):
            open_ids = [call["id"] for call in calls if call["id"] not in answered_ids]
        elif turn["role"] == "tool" and open_ids and turn.get("tool_call_id") not in made:
            turn["tool_call_id"] = open_ids.pop(0)
    return messages


def _from_pipeline(whole: Span | None, tree: SpanTree) -> ConversationDraft:
    if whole is None:
        raise Unreadable("its spans hold no messages; turn on the tracer's capture of content")
    question = asked(_main_field(_opened(whole.input), INPUT_NAMES))
    answer = answered(_main_field(_opened(whole.output), OUTPUT_NAMES)) if whole.output else []
    # A graph's final state repeats its input.
    repeats = any(turn["role"] == "user" for turn in answer)
    draft = ConversationDraft(answer if repeats else question + answer)
    if answer and not any(turn.get("tool_calls") for turn in draft.messages):
        _add_tool_steps(draft, tree.of_kind("tool"))
    return draft


def _main_field(value: Any, names: tuple[str, ...]) -> Any:
    """Pick the question or the answer out of a pipeline's state."""
    if not isinstance(value, dict) or is_message(value) or first(value, "messages", "choices"):
        return value
    return first(value, *keys_named(value, names)) or value


def _add_tool_steps(draft: ConversationDraft, steps: list[Span]) -> None:
    """Attach the tool calls to the answer, and add their results as documents."""
    calls = []
    for number, step in enumerate(steps, 1):
        call_id = step.call_id or f"call_{number}"
        arguments = as_text(_opened(step.input)) or "{}"
        calls.append({"id": call_id, "function": {"name": step.name, "arguments": arguments}})
        output = _opened(step.output)
        result = (
            marked_as_error(step.error)
            if step.error
            else text_in(first(output, "output.content", "content") or output)
        )
        draft.documents.append({"id": call_id, "title": step.name, "text": result})
    if calls and draft.messages[-1]["role"] == "assistant":
        draft.messages[-1] = draft.messages[-1] | {"tool_calls": calls}


def _retrieved(tree: SpanTree) -> list[dict[str, Any]]:
    """Return what the outermost retrievers found, since an inner one's results may be filtered."""
    found = [span for span in tree.of_kind("retriever") if span.output]
    outer = [span for span in found if not set(found).intersection(tree.above(span))]
    outputs = (first(decoded(span.output), "output") or span.output for span in outer)
    return [document for output in outputs for document in read_documents(output)]


def _facts(tree: SpanTree, last: Span | None) -> dict[str, Any]:
    stated = {
        span: response_facts(decoded(span.output)) | span.facts for span in tree.of_kind("model")
    }
    counted = tree.innermost([span for span, facts in stated.items() if "tokens" in facts])
    facts = summed([stated[span] for span in counted or stated])
    last = last or next(reversed(stated), None)
    ending = stated[last] if last else {}
    roots = [span for span in tree.spans if not tree.above(span)]
    errors = [span.error for span in (*roots, last) if span and span.error]
    start = next((span.start for span in tree.spans if span.start), None)
    end = max((span.end for span in tree.spans if span.end), default=None)
    return {
        name: value for name, value in facts.items() if name not in ("finish_reason", "error")
    } | known(
        model=ending.get("model"),
        finish_reason=ending.get("finish_reason"),
        error=next(iter(errors), ending.get("error")),
        latency_ms=milliseconds_between(start, end),
    )
