"""Builds one conversation from the spans of a trace, whichever tool recorded them.

Calls that extend one another form a chain, and the outermost agent's chain is the conversation. A
pipeline of separate prompts has no such chain, so it is shown as its own question and answer.
"""

from typing import Any

from curation.logs.files.field_names import first, keys_named
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.records import Unreadable
from curation.logs.normalize import history
from curation.logs.normalize.chain_results import chain_result, reply_of
from curation.logs.normalize.content import Turn, marked_as_error, without_system
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.history import NO_LINKS, Links
from curation.logs.normalize.messages import is_message
from curation.logs.normalize.metadata import COUNTS, known, response_facts, summed
from curation.logs.normalize.model_calls import ModelCall, chains_of, is_about_another, model_calls
from curation.logs.normalize.payloads import (
    INPUT_NAMES,
    OUTPUT_NAMES,
    answered,
    asked,
    read_documents,
    read_tools,
)
from curation.logs.normalize.spans import LONG_AGO, Span, SpanTree, opened, result_of
from curation.logs.normalize.times import milliseconds_between

_Chain = list[ModelCall]

_OF_THE_LAST_CALL = ("finish_reason", "error", "messages_missing")


class TraceDraft(ConversationDraft):
    """A trace's conversation, with what it takes to find a trace that it continues."""

    links: Links = NO_LINKS
    # How many of the messages the first call was sent. None for a pipeline.
    sent: int | None = None


def conversation_in(spans: list[Span]) -> TraceDraft:
    tree = SpanTree(spans)
    spoken = tree.innermost([span for span in tree.of_kind("model") if span.input or span.output])
    calls = model_calls(tree.outside_tools(spoken), tree)
    whole = _whole(tree, spoken)
    main = _main_chain(chains_of(_without_side_calls(calls, whole, tree)), whole, tree)
    draft = _from_chain(main, tree) if main else _from_pipeline(whole, tree)
    draft.documents = _retrieved(tree) + draft.documents
    draft.tools = draft.tools or _tools_that_ran(tree)
    draft.timestamp = next((span.start for span in tree.spans if span.start), None)
    draft.metadata = _facts(tree, main[-1].span if main else None)
    return draft


def _whole(tree: SpanTree, calls: list[Span]) -> Span | None:
    """Find the outermost span that says what the application was asked and what it answered."""
    around = [set(tree.above(call)) for call in calls]
    told = [span for span in tree.of_kind("other") if span.input and (span.output or span.error)]
    fitting = [span for span in told if all(span in above for above in around)]
    return min(fitting, key=lambda span: len(tree.above(span)), default=None)


def _without_side_calls(calls: _Chain, whole: Span | None, tree: SpanTree) -> _Chain:
    """Leave out the calls for a title or a summary, unless that is what the user was given."""
    if len(calls) < 2:
        return calls
    kept = [call for call in calls if not is_about_another(call, calls, tree)]
    if whole and len(kept) < len(calls) and not any(_gave_the_answer(c, whole) for c in kept):
        return calls
    return kept or calls


def _main_chain(chains: list[_Chain], whole: Span | None, tree: SpanTree) -> _Chain:
    if not chains:
        return []
    last = chains[-1]
    earliest = min(chains, key=lambda chain: chain[0].span.start or LONG_AGO)
    encloses_the_rest = (last[0].span.start or LONG_AGO) <= (earliest[0].span.start or LONG_AGO)
    if whole is None:
        return last if encloses_the_rest else max(reversed(chains), key=_length)
    if encloses_the_rest:
        return last if _gave_the_answer(last[-1], whole) else []
    # An agent's loop may have a check before or after it. A pipeline would lose its tool calls
    # if the tools have no spans, and its history in any case.
    loops = [earliest] if tree.of_kind("tool") else chains
    return next((each for each in loops if _length(each) > 1 and _spoke_for(each[-1], whole)), [])


def _length(chain: _Chain) -> int:
    return len(without_system(chain[-1].prompt))


def _gave_the_answer(call: ModelCall, whole: Span) -> bool:
    """Whether the user got this call's reply, and not another text, as after a guardrail."""
    shown = answered(opened(whole.output))[-1]["content"].strip()
    return call.answer in shown or shown in call.answer or decoded(shown) is not shown


def _spoke_for(call: ModelCall, whole: Span) -> bool:
    """Whether a call was asked the application's very question, and gave its very answer."""
    question, answer = _question_and_answer(whole)
    sides = [turns[-1]["content"].strip() for turns in (question, answer) if turns]
    return sides == [call.question, call.answer]


def _from_chain(chain: _Chain, tree: SpanTree) -> TraceDraft:
    last, span = chain[-1], chain[-1].span
    if span.is_cut:
        raise Unreadable("the tracer cut its prompt short; raise its limits on a span's size")
    replies = [turn for call in chain[:-1] for turn in call.reply]
    messages = history.with_reasoning(last.prompt, replies) + last.reply
    messages = history.results_matched(messages + _last_results(last, tree))
    failed = {span.call_id for span in tree.of_kind("tool") if span.error and span.call_id}
    for turn in messages:
        if turn.get("tool_call_id") in failed:
            turn["content"] = marked_as_error(turn["content"])
    tools = span.tools or read_tools(decoded(span.input)) or read_tools(decoded(span.output))
    links = chain[0].links._replace(response=last.links.response)
    return TraceDraft(messages, tools=tools, links=links, sent=len(chain[0].prompt))


def _last_results(last: ModelCall, tree: SpanTree) -> list[Turn]:
    """Return the results of the last reply's calls. No model saw them, so only spans have them."""
    began = last.span.start or LONG_AGO
    ran = [s for s in tree.of_kind("tool") if (s.start or began) >= began and (s.output or s.error)]
    results = []
    for call in last.reply[-1].get("tool_calls", ()) if last.reply else ():
        asked_for = call["function"]["name"], decoded(call["function"]["arguments"])
        named = (span for span in ran if span.call_id == call["id"])
        alike = (span for span in ran if (span.name, opened(span.input)) == asked_for)
        if step := next(named, None) or next(alike, None):
            ran.remove(step)
            results.append({"role": "tool", "content": result_of(step), "tool_call_id": call["id"]})
    return results


def _from_pipeline(whole: Span | None, tree: SpanTree) -> TraceDraft:
    if whole is None:
        raise Unreadable("its spans hold no messages; turn on the tracer's capture of content")
    question, answer = _question_and_answer(whole)
    # A graph's final state repeats its input.
    repeats = any(turn["role"] == "user" for turn in answer)
    draft = TraceDraft(answer if repeats else question + answer)
    if answer and not any(turn.get("tool_calls") for turn in draft.messages):
        _add_tool_steps(draft, tree.of_kind("tool"))
    return draft


def _question_and_answer(whole: Span) -> tuple[list[Turn], list[Turn]]:
    question = asked(_main_field(_argument(opened(whole.input)), INPUT_NAMES))
    output = opened(whole.output)
    if not first(output, *keys_named(output if isinstance(output, dict) else (), OUTPUT_NAMES)):
        output = reply_of(chain) if (chain := chain_result(output, question)) else output
    answer = answered(_main_field(output, OUTPUT_NAMES)) if whole.output else []
    return question, answer


def _argument(value: Any) -> Any:
    """Take the question out of a function's arguments, as a tracer's decorator logs them."""
    match value:
        case {"args": [only], "kwargs": dict(named)} if not keys_named(named, INPUT_NAMES):
            return only
        case {"args": list(unnamed), "kwargs": dict(named)} if not unnamed or keys_named(
            named, INPUT_NAMES
        ):
            return named
        case {"new_message": message}:  # ADK's runner.
            return message
    return value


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
        arguments = as_text(opened(step.input)) or "{}"
        calls.append({"id": call_id, "function": {"name": step.name, "arguments": arguments}})
        draft.documents.append({"id": call_id, "title": step.name, "text": result_of(step)})
    if calls and draft.messages[-1]["role"] == "assistant":
        draft.messages[-1] = draft.messages[-1] | {"tool_calls": calls}


def _tools_that_ran(tree: SpanTree) -> list[dict[str, Any]]:
    """Return the definitions in the tools' own spans, for tracers that log none with the call."""
    ran = tree.outside_tools(tree.of_kind("tool"))
    return list({span.name: tool for span in ran for tool in span.tools}.values())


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
    facts = summed(_each_call_once(counted or list(stated), stated))
    last = last or next(reversed(stated), None)
    # A span that only wraps the client's may leave it to name the model and the ending.
    inner = [span for span in counted if last in tree.above(span)][-1:]
    ending = {
        name: value for span in (*inner, last) if span for name, value in stated[span].items()
    }
    roots = [span for span in tree.spans if not tree.above(span)]
    errors = [span.error for span in (*roots, last) if span and span.error]
    start = next((span.start for span in tree.spans if span.start), None)
    end = max((span.end for span in tree.spans if span.end), default=None)
    return {name: value for name, value in facts.items() if name not in _OF_THE_LAST_CALL} | known(
        model=ending.get("model"),
        finish_reason=ending.get("finish_reason"),
        messages_missing=ending.get("messages_missing"),
        error=next(iter(errors), ending.get("error")),
        latency_ms=milliseconds_between(start, end),
    )


def _each_call_once(spans: list[Span], stated: dict[Span, dict[str, Any]]) -> list[dict[str, Any]]:
    """Merge the facts of spans that two tracers wrote side by side for one call."""
    merged: dict[Span, dict[str, Any]] = {}
    running: list[Span] = []
    for span in spans:
        running = [each for each in running if each.end and span.start and span.start < each.end]
        if twin := next((each for each in running if _are_twins(each, span, stated)), None):
            merged[twin] = stated[span] | merged[twin]
            running.remove(twin)
        else:
            merged[span] = stated[span]
            running.append(span)
    return list(merged.values())


def _are_twins(one: Span, other: Span, stated: dict[Span, dict[str, Any]]) -> bool:
    ids = [span.links.response or first(decoded(span.output), "id") for span in (one, other)]
    if all(ids):
        return bool(ids[0] == ids[1])
    # One tracer gives parallel calls the same name, even if they use as many tokens.
    counts = [[stated[span].get(name) for name in COUNTS] for span in (one, other)]
    is_within = bool(one.end and other.end and other.end <= one.end)
    return is_within and one.name != other.name and counts[0] == counts[1] and all(counts[0])
