"""The model calls of a trace: what each one saw and said, and which continue one another."""

import re
from dataclasses import dataclass
from typing import Any

from curation.logs.files.field_names import first
from curation.logs.files.json_values import decoded
from curation.logs.normalize import history
from curation.logs.normalize.content import Turn, turn_key, without_system
from curation.logs.normalize.history import Links
from curation.logs.normalize.payloads import answered, asked, reply_messages, with_system
from curation.logs.normalize.spans import Span, SpanTree

_CHAT = r"(conversation|chat|thread|dialog|exchange|session|transcript)"
_ABOUT_THE_CHAT = re.compile(
    r"\b(write|generate|create|give|suggest|produce|provide|propose|make|update)\b[^.\n]{0,60}"
    rf"\b(title\b|follow[- ]?up (questions|prompts)|(summary|tags|name)\b[^.\n]{{0,60}}{_CHAT}"
    rf"|{_CHAT} (summary|name))"
    rf"|\b(summari[sz]e|title|name) (the|this|our|these)\b[^.\n]{{0,30}}\b{_CHAT}",
    re.IGNORECASE,
)
_NAMED_FOR_A_TITLE = re.compile(r"(?<![a-z])[Tt]itle(?![a-z])|(?<=[a-z])Title(?![a-z])")
# A prompt that quotes a long message may cut it short.
_QUOTED_LENGTH = 80


@dataclass(slots=True, repr=False, eq=False)
class ModelCall:
    span: Span
    prompt: list[Turn]
    reply: list[Turn]
    links: Links

    @property
    def question(self) -> str:
        said = (turn["content"] for turn in reversed(self.prompt) if turn["role"] == "user")
        return str(next(said, "")).strip()

    @property
    def answer(self) -> str:
        return str(self.reply[-1]["content"]).strip() if self.reply else ""


def model_calls(spans: list[Span], tree: SpanTree) -> list[ModelCall]:
    """Read each call, with the history that the provider kept from the calls before it."""
    calls: list[ModelCall] = []
    for span in spans:
        call = _model_call(span, tree)
        if earlier := _stored_before(call, calls):
            call.prompt = with_history(earlier.prompt + earlier.reply, call.prompt)
        calls.append(call)
    return calls


def with_history(earlier: list[Turn], prompt: list[Turn]) -> list[Turn]:
    """Put the history before a prompt, under the prompt's own instructions if it has any."""
    whole = history.continued(earlier, prompt)
    if prompt and prompt[0]["role"] == "system":
        return prompt[:1] + (whole[1:] if whole[0]["role"] == "system" else whole)
    return whole


def _model_call(span: Span, tree: SpanTree) -> ModelCall:
    # A framework's span around the client's may be the only one that saw the end of a stream.
    logged = span.output or (None if span.error else _only_wrapper(span, tree).output)
    request, output = decoded(span.input), decoded(logged)
    reply = (reply_messages(output) or answered(logged)) if logged else []
    prompt = with_system(_instructions(output), asked(request))
    links = span.links.completed_by(history.links_in(request, output))
    return ModelCall(span, history.calls_together(prompt), history.calls_together(reply), links)


def _only_wrapper(span: Span, tree: SpanTree) -> Span:
    """Return the model span that wraps this span and no other, or else the span itself."""
    parent = next(iter(tree.above(span)), span)
    is_alone = sum(each.parent == parent.id for each in tree.spans) == 1
    return parent if parent.kind == "model" and is_alone else span


def _instructions(response: Any) -> Any:
    return first(response, "instructions") if first(response, "object") == "response" else None


def _stored_before(call: ModelCall, earlier: list[ModelCall]) -> ModelCall | None:
    """Find the call whose history the provider put before this one's prompt."""
    replied = [each for each in reversed(earlier) if each.reply]
    if previous := call.links.previous:
        found = [each for each in replied if each.links.response == previous]
    elif conversation := call.links.conversation:
        found = [each for each in replied if each.links.conversation == conversation]
    else:
        found = []
    # Some tracers log neither id, but results must belong to the calls of an earlier reply.
    if not found and (results := history.stray_results(call.prompt)):
        waiting = [(each, history.last_calls(each.reply)) for each in replied]
        found = [each for each, made in waiting if results[-1] in made]
        found = found or _only_unanswered(call, replied, len(results))
    return next(iter(found), None)


def _only_unanswered(call: ModelCall, newest_first: list[ModelCall], count: int) -> list[ModelCall]:
    """Find the one reply of this trace that waits for so many results. Of several, none is guessed.

    OpenLLMetry logs a call under its item's id, which the result does not have.
    """
    unanswered: dict[tuple[object, ...], ModelCall] = {}
    answered_later: set[object] = set()
    for each in newest_first:
        made = history.last_calls(each.reply)
        if len(made) == count and made[-1] not in answered_later:
            unanswered.setdefault((each.question, *made), each)
        if each.prompt[-1:] != call.prompt[-1:]:  # Two tracers may have logged this very call.
            answered_later.update(history.last_calls(each.prompt))
    return list(unanswered.values()) if len(unanswered) == 1 else []


def is_about_another(call: ModelCall, calls: list[ModelCall], tree: SpanTree) -> bool:
    """Whether a call only writes a title, a summary or the like for what another call was asked."""
    if any(turn.get("tool_calls") for turn in call.reply):
        return False
    system = [turn["content"] for turn in call.prompt if turn["role"] == "system"]
    if not _is_named_for_a_title(call, calls, tree) and not any(
        map(_ABOUT_THE_CHAT.search, (*system, call.question))
    ):
        return False
    whole = "\n".join(turn["content"] for turn in call.prompt)
    for other in calls:
        quoted = [text for text in (other.question, other.answer) if text]
        if other is call or not any(text[:_QUOTED_LENGTH] in whole for text in quoted):
            continue
        # The user may have asked for a title, and then both calls hold those words.
        shared = [*quoted, *(turn["content"] for turn in other.prompt if turn["content"])]
        own = "\n".join((*system, call.question))
        for text in sorted(shared, key=len, reverse=True):
            own = own.replace(text, " ") if _ABOUT_THE_CHAT.search(text) else own
        if _ABOUT_THE_CHAT.search(own) or _is_named_for_a_title(call, [other], tree):
            return True
    return False


def _is_named_for_a_title(call: ModelCall, others: list[ModelCall], tree: SpanTree) -> bool:
    named = {s for s in (call.span, *tree.above(call.span)) if _NAMED_FOR_A_TITLE.search(s.name)}
    return bool(named) and any(
        other is not call and named.isdisjoint(tree.above(other.span)) for other in others
    )


def chains_of(calls: list[ModelCall]) -> list[list[ModelCall]]:
    """Group the calls into chains, in the order in which the chains ended."""
    chains: list[list[ModelCall]] = []
    for call in calls:
        chain = next((each for each in reversed(chains) if _extends(call, each[-1])), [])
        chains = [each for each in chains if each is not chain] + [[*chain, call]]
    return chains


def _extends(later: ModelCall, earlier: ModelCall) -> bool:
    """Whether a call continues another. It compares prompts, as frameworks rewrite replies."""
    before, after = without_system(earlier.prompt), without_system(later.prompt)
    if len(after) <= len(before):  # A retry sends the same prompt.
        return later.prompt == earlier.prompt
    return all(turn_key(one) == turn_key(other) for one, other in zip(before, after, strict=False))
