"""Joins traces that continue one another.

A call with no span around it is a trace of its own, so the calls of one tool loop are several
traces, and become one conversation. A trace that begins a new turn stays a conversation of its own,
and is only given the history that the Responses API kept for it.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

from msgspec.structs import replace

from curation.logs.formats.call_chains import ApiCall, Chain, chained, merged
from curation.logs.formats.joining import GroupMember, Split, joined
from curation.logs.formats.log_format import Drafts, LogEntries
from curation.logs.normalize import history
from curation.logs.normalize.content import Turn
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.model_calls import with_history
from curation.logs.normalize.traces import TraceDraft
from curation.model.conversation import Rejection

T = TypeVar("T")


def joining_traces(
    split: Split[T], assemble: Callable[[list[T]], TraceDraft | None]
) -> Callable[[LogEntries], Drafts]:
    """Make the `join` of a format whose traces take several records."""
    return lambda records: traces_of(records, lambda each: joined(each, split, assemble))


def traces_of(records: LogEntries, read_traces: Callable[[LogEntries], Drafts]) -> Drafts:
    def calls(entries: LogEntries) -> Iterator[GroupMember[ApiCall] | Rejection]:
        for each in read_traces(entries):
            yield each if isinstance(each, Rejection) else GroupMember(0, each.entry, _call(each))

    return chained(records, calls, _turns)


def _call(draft: ConversationDraft) -> ApiCall:
    assert isinstance(draft, TraceDraft)
    response, previous, conversation = draft.links
    return ApiCall(draft, draft.sent, response, previous, conversation, is_trace=True)


def _turns(chain: Chain, parents: dict[int, int]) -> Drafts:
    """Yield a conversation for each turn, under the id and time of the trace that ended it."""
    messages: dict[int, list[Turn]] = {}
    turns: dict[int, list[ConversationDraft]] = {}
    for last in chain:
        line = [last]
        while line[-1] not in messages and line[-1] in parents:
            line.append(parents[line[-1]])
        for number in (each for each in reversed(line) if each not in messages):
            parent, call = parents.get(number, -1), chain[number].value
            earlier = messages.get(parent, [])
            messages[number] = _after(earlier, call)
            goes_on = history.last_calls(earlier) and _asked(earlier) == _asked(messages[number])
            turns[number] = [*(turns.pop(parent, ()) if goes_on else ()), call.draft]
    for number in (each for each in chain if each in turns):
        drafts, call = turns[number], chain[number].value
        yield replace(
            merged(drafts, messages[number]),
            id=call.draft.id,
            timestamp=call.draft.timestamp,
            thread=call.draft.thread or drafts[0].thread or call.conversation_id,
            subject=call.draft.subject or drafts[0].subject,
            entry=call.draft.entry,
            entries=[entry for each in drafts for entry in each.entries or [each.entry]],
        )


def _after(earlier: list[Turn], call: ApiCall) -> list[Turn]:
    own, sent = call.draft.messages, call.sent
    if not earlier or sent is None:
        return own
    return history.results_matched(with_history(earlier, own[:sent]) + own[sent:])


def _asked(messages: list[Turn]) -> int:
    return sum(turn["role"] == "user" for turn in messages)
