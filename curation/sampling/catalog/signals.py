"""Signals: cheap signs that a conversation went wrong, held as the bits of one number."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from pydantic import JsonValue

from curation.checks.citations import unknown_citations
from curation.checks.json_reply import is_broken_json
from curation.checks.refusal import is_fallback, may_give_up, refusal_reason
from curation.errors import BadInput
from curation.logs.normalize.call_errors import is_error_reply, records_error
from curation.logs.normalize.conversations import LightConversation, LightMessage
from curation.logs.normalize.values import number
from curation.model.comparison import OWN_METADATA, SIDES
from curation.model.conversation import Message, Transcript
from curation.model.tool_results import is_tool_error

CALLS_IN_A_LOOP = 3


def has_tool_loop(calls: Sequence[tuple[str, str]]) -> bool:
    """Whether one tool was called three times with the same arguments, which follow its name."""
    if len(calls) < CALLS_IN_A_LOOP:
        return False
    same = Counter((name, "".join(arguments.split())) for name, arguments in calls)
    return max(same.values()) >= CALLS_IN_A_LOOP


Metadata = Mapping[str, JsonValue]

# A signal's place here is its bit in stored catalogs, so a new one goes last.
SIGNALS = (
    "error",
    "refusal",
    "refusal_policy",
    "refusal_no_information",
    "refusal_out_of_scope",
    "refusal_capability",
    "fallback",
    "empty",
    "cut_off",
    "invalid_json",
    "invalid_citation",
    "tool_error",
    "tool_loop",
    "negative_feedback",
)
BIT = {name: 1 << place for place, name in enumerate(SIGNALS)}
# In a catalog, this marks a record that was rejected and does not say that its call failed.
UNREAD = 1 << 30
# This marks a comparison, which has the signals of both its runs and is no traffic.
COMPARED = 1 << 29

_FILTERED = frozenset({"content_filter", "refusal", "safety"})
_NEGATIVE = re.compile(
    r"false|no|bad|negative|(thumbs?[ _-]?)?down(vote)?|disliked?|(un|not[ _-]?)helpful|👎"
)


def signals_of(transcript: Transcript | LightConversation, metadata: Metadata) -> int:
    found = _logged_signals(metadata) if metadata else 0
    if transcript.messages and transcript.messages[-1].side:
        whole = transcript if isinstance(transcript, Transcript) else transcript.to_raw()
        for side in SIDES:
            own = metadata.get(OWN_METADATA[side])
            found |= signals_of(whole.of_side(side), own if isinstance(own, dict) else {})
        return found | COMPARED
    reply: Message | LightMessage | None = None
    calls: list[tuple[str, str]] = []
    for message in transcript.messages:
        if (role := message.role) == "assistant":
            reply = message
            for call in message.tool_calls:
                calls.append((call.function.name, call.function.arguments))
        elif role == "tool" and is_tool_error(message.content):
            found |= BIT["tool_error"]
    if calls and has_tool_loop(calls):
        found |= BIT["tool_loop"]
    if reply is None or not (reply.tool_calls or reply.content.strip()):
        return found | BIT["empty"]
    return found | _reply_signals(reply, transcript)


def signal_names(bits: int) -> list[str]:
    return [name for name in SIGNALS if bits & BIT[name]]


def signal_bits(names: Iterable[str]) -> int:
    """Combine signals' names into bits. `any` stands for all of them."""
    bits = 0
    for name in names:
        key = "_".join(name.casefold().replace("-", " ").split())
        if key != "any" and key not in BIT:
            raise BadInput(f"There is no signal '{name}'. Use any, or {', '.join(SIGNALS)}.")
        bits |= BIT.get(key) or sum(BIT.values())
    return bits


def _reply_signals(
    reply: Message | LightMessage, transcript: Transcript | LightConversation
) -> int:
    text = reply.content
    found = BIT["error"] if is_error_reply(text) else 0
    if may_give_up(text):
        if reason := refusal_reason(text):
            found |= BIT["refusal"] | BIT[f"refusal_{reason}"]
        if is_fallback(text):
            found |= BIT["fallback"]
    if is_broken_json(text):
        found |= BIT["invalid_json"]
    for call in reply.tool_calls:
        if is_broken_json(call.function.arguments):
            found |= BIT["invalid_json"]
    if transcript.documents and unknown_citations(text, transcript.documents):
        found |= BIT["invalid_citation"]
    return found


def _logged_signals(metadata: Metadata) -> int:
    found = BIT["error"] if records_error(metadata) else 0
    if (ending := metadata.get("finish_reason")) and isinstance(ending, str):
        if (ending := ending.casefold()) in ("length", "max_tokens"):
            found |= BIT["cut_off"]
        elif ending in _FILTERED:
            found |= BIT["refusal"] | BIT["refusal_policy"]
    if (feedback := metadata.get("feedback")) is not None and _is_negative(feedback):
        found |= BIT["negative_feedback"]
    return found


def _is_negative(feedback: JsonValue) -> bool:
    """Whether feedback is negative. A 1 may be a thumbs up, so only numbers up to 0 count."""
    if (score := number(feedback)) is not None:
        return score <= 0
    return bool(_NEGATIVE.fullmatch(str(feedback).strip().casefold()))
