"""Joins logged API calls into conversations, where one call continues another."""

from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from curation.logs.files.json_values import as_text
from curation.logs.files.records import FileEntry
from curation.logs.formats.joining import GroupMember, entries_of, members_of, whole_groups
from curation.logs.formats.log_format import Drafts, LogEntries
from curation.logs.normalize import history
from curation.logs.normalize.call_errors import note_error, records_error
from curation.logs.normalize.content import Turn, turn_key
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.metadata import summed
from curation.logs.normalize.times import time_or_none
from curation.model.conversation import Rejection


@dataclass(slots=True, repr=False)
class ApiCall:
    """A request and its response, as a conversation of their own."""

    draft: ConversationDraft
    # How many of the messages were sent. None for a record that is a whole conversation already.
    sent: int | None
    response_id: str | None = None
    previous_response_id: str | None = None
    # The Responses API's conversation, to which each call adds only what is new.
    conversation_id: str | None = None
    # A session id to use as the thread. It may differ between the calls of one conversation.
    loose_thread: str | None = None
    number: int = 0
    # A trace's history shows what it continues only within one turn.
    is_trace: bool = False


# The calls that go back to one first call, by their numbers.
Chain = dict[int, GroupMember[ApiCall]]
_Calls = Iterator[GroupMember[ApiCall] | Rejection]


class _Outline(NamedTuple):
    """What the first pass keeps of a call: hashes, and no text."""

    time: float
    length: int
    replied: bool
    # What a later call would repeat: this call's messages, or the id of a tool call that it made.
    endings: Sequence[int]
    beginnings: Sequence[int]
    response: int | None
    previous: int | None
    conversation: int | None
    # Whether it holds results without their calls, so that only an id shows what it continues.
    has_stray_results: bool


def conversations_of(records: LogEntries, read_call: Callable[[FileEntry], ApiCall]) -> Drafts:
    def calls(entries: LogEntries) -> _Calls:
        return members_of(entries, lambda entry: [(None, read_call(entry))])

    return chained(records, calls, _branches)


def chained(
    records: LogEntries,
    calls: Callable[[LogEntries], _Calls],
    finish: Callable[[Chain, dict[int, int]], Drafts],
) -> Drafts:
    """Read the calls twice: to find each one's parent, and then to finish each chain."""
    first_pass = calls(LogEntries(records.entries, records.paths))
    outlines = [_outline(each.value) for each in first_pass if not isinstance(each, Rejection)]
    parents = _parents(outlines)
    roots = _roots(parents, len(outlines))
    del outlines
    for group in whole_groups(_numbered(calls(records), roots), Counter(roots)):
        if isinstance(group, Rejection):
            yield group
        else:
            yield from finish({member.value.number: member for member in group}, parents)


def _numbered(calls: _Calls, roots: list[int]) -> _Calls:
    """Number each call, and put it in the group of the first call of its chain."""
    numbers = iter(enumerate(roots))
    for each in calls:
        if not isinstance(each, Rejection):
            each.value.number, root = next(numbers)
            each = each._replace(group=root)
        yield each


def _outline(call: ApiCall) -> _Outline:
    draft, sent = call.draft, call.sent or 0
    running = setting = hash((as_text(draft.thread), as_text(draft.subject)))
    beginnings, whole = array("q"), None
    for index, turn in enumerate(draft.messages):
        if turn["role"] != "system":
            running = hash((running, turn_key(turn)))
        if turn["role"] == "assistant" and index < sent:
            beginnings.append(running)
        elif turn["role"] == "assistant" and call.sent is not None:
            whole = running
        elif turn["role"] == "user" and call.is_trace:
            del beginnings[:]
    length = len(beginnings)
    made = history.last_calls(draft.messages) if whole else []
    endings = [whole] if whole and (made or not call.is_trace) else []
    endings += [hash((setting, each)) for each in made]
    if results := history.stray_results(draft.messages[:sent]):
        beginnings.append(hash((setting, results[-1])))
    time = time_or_none(draft.timestamp)
    return _Outline(
        time.timestamp() if time else 0,
        length + bool(results),
        whole is not None,
        array("q", endings) if endings else (),
        beginnings or (),
        hash(call.response_id) if call.response_id else None,
        hash(call.previous_response_id) if call.previous_response_id else None,
        hash(call.conversation_id) if call.conversation_id else None,
        bool(results),
    )


def _parents(outlines: list[_Outline]) -> dict[int, int]:
    """Find the call that each call continues.

    A call is continued only once, so a hundred identical greetings stay a hundred conversations.
    """
    in_time = sorted(range(len(outlines)), key=lambda n: (outlines[n].time, outlines[n].length))
    by_response = {each.response: n for n, each in enumerate(outlines) if each.response}
    unclaimed: defaultdict[int, list[int]] = defaultdict(list)
    for number in in_time:
        for ending in outlines[number].endings:
            unclaimed[ending].append(number)
    latest: dict[int | None, int] = {}
    parents = {}
    for number in in_time:
        call = outlines[number]
        if call.previous:
            parent = by_response.get(call.previous)
        else:
            parent = _claim(number, unclaimed, outlines)
            parent = latest.get(call.conversation) if parent is None else parent
        if parent is not None:
            parents[number] = parent
        if call.conversation and call.replied:  # A failed call adds nothing to a conversation.
            latest[call.conversation] = number
    return parents


def _claim(number: int, unclaimed: dict[int, list[int]], outlines: list[_Outline]) -> int | None:
    """Take the latest call, up to this one's time, that matches the longest part of its history."""
    call = outlines[number]
    for beginning in reversed(call.beginnings):
        earlier = unclaimed.get(beginning, [])
        count = bisect_right(earlier, call.time or float("inf"), key=lambda n: outlines[n].time)
        if count and earlier[count - 1] == number:  # Some servers give every call the same id.
            count -= 1
        if count > 1 and call.has_stray_results:
            one, other = (outlines[each] for each in earlier[count - 2 : count])
            if one.endings != other.endings:
                return None  # Different calls wait under one id, so the id is no evidence.
        if count:
            return earlier.pop(count - 1)
    return None


def _roots(parents: dict[int, int], count: int) -> list[int]:
    roots: dict[int, int] = {}
    for number in range(count):
        path = {number: None}
        while number not in roots and number in parents:
            if parents[number] in path:  # Ids that name each other in a circle.
                del parents[number]
            else:
                number = parents[number]
                path[number] = None
        roots.update(dict.fromkeys(path, roots.get(number, number)))
    return [roots[number] for number in range(count)]


def _branches(group: Chain, parents: dict[int, int]) -> Drafts:
    """Yield a conversation for each call that nothing continues. No call's cost counts twice."""
    carried_on = {parents.get(number) for number in group}
    counted: set[int] = set()
    for last in (number for number in group if number not in carried_on):
        line = [last]
        while line[-1] in parents:
            line.append(parents[line[-1]])
        line.reverse()
        own = [group[number] for number in line if number not in counted]
        counted.update(line)
        messages = _messages([group[number].value for number in line])
        draft = merged([member.value.draft for member in own], messages)
        draft.thread = draft.thread or group[line[0]].value.loose_thread
        draft.entry, draft.entries = own[0].entry, entries_of(own)
        yield draft


def _messages(calls: list[ApiCall]) -> list[Turn]:
    messages = calls[0].draft.messages
    for call in calls[1:]:
        own = call.draft.messages
        prompt, reply = own[: call.sent], own[call.sent :]
        if call.previous_response_id or call.conversation_id or history.stray_results(prompt):
            messages = history.continued(messages, prompt) + reply
        else:
            messages = history.with_reasoning(own, messages)
    return messages


def merged(drafts: list[ConversationDraft], messages: list[Turn]) -> ConversationDraft:
    """Merge a chain's drafts. The first call's id and time are kept, since they never change."""
    if len(drafts) == 1:
        return replace(drafts[0], messages=messages)
    documents = {each["text"]: each for draft in drafts for each in draft.documents}
    metadata = summed([draft.metadata for draft in drafts])
    if any(records_error(draft.metadata) for draft in drafts):
        note_error(metadata)
    return replace(
        drafts[0],
        messages=messages,
        documents=list(documents.values()),
        tools=next((draft.tools for draft in reversed(drafts) if draft.tools), []),
        metadata=metadata,
        scores=[score for draft in drafts for score in draft.scores],
    )
