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
from curation.logs.normalize.call_errors import note_error, records_error
from curation.logs.normalize.content import Turn, turn_key, without_system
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
    # A session id to use as the thread. It may differ between the calls of one conversation.
    loose_thread: str | None = None
    number: int = 0


class _Outline(NamedTuple):
    """What the first pass keeps of a call: hashes, and no text."""

    time: float
    length: int
    whole: int | None
    beginnings: Sequence[int]
    response: int | None
    previous: int | None


def conversations_of(records: LogEntries, read_call: Callable[[FileEntry], ApiCall]) -> Drafts:
    def calls() -> Iterator[GroupMember[ApiCall] | Rejection]:
        return members_of(records, lambda entry: [(None, read_call(entry))])

    outlines = [_outline(each.value) for each in calls() if not isinstance(each, Rejection)]
    parents = _parents(outlines)
    roots = _roots(parents, len(outlines))
    del outlines
    for group in whole_groups(_numbered(calls(), roots), Counter(roots)):
        if isinstance(group, Rejection):
            yield group
        else:
            yield from _branches({member.value.number: member for member in group}, parents)


def _numbered(
    calls: Iterator[GroupMember[ApiCall] | Rejection], roots: list[int]
) -> Iterator[GroupMember[ApiCall] | Rejection]:
    """Number each call, and put it in the group of the first call of its chain."""
    numbers = iter(enumerate(roots))
    for each in calls:
        if not isinstance(each, Rejection):
            each.value.number, root = next(numbers)
            each = each._replace(group=root)
        yield each


def _outline(call: ApiCall) -> _Outline:
    draft = call.draft
    running = hash((as_text(draft.thread), as_text(draft.subject)))
    beginnings = array("q")
    for index, turn in enumerate(draft.messages):
        if turn["role"] != "system":
            running = hash((running, turn_key(turn)))
        if turn["role"] == "assistant" and index < (call.sent or 0):
            beginnings.append(running)
    replied = call.sent is not None and len(draft.messages) > call.sent
    time = time_or_none(draft.timestamp)
    return _Outline(
        time.timestamp() if time else 0,
        len(beginnings),
        running if replied else None,
        beginnings or (),
        hash(call.response_id) if call.response_id else None,
        hash(call.previous_response_id) if call.previous_response_id else None,
    )


def _parents(outlines: list[_Outline]) -> dict[int, int]:
    """Find the call that each call continues.

    A call is continued only once, so a hundred identical greetings stay a hundred conversations.
    """
    in_time = sorted(range(len(outlines)), key=lambda n: (outlines[n].time, outlines[n].length))
    by_response = {each.response: n for n, each in enumerate(outlines) if each.response}
    unclaimed: defaultdict[int | None, list[int]] = defaultdict(list)
    for number in in_time:
        unclaimed[outlines[number].whole].append(number)
    parents = {}
    for number in in_time:
        call = outlines[number]
        if call.previous:
            parent = by_response.get(call.previous)
        else:
            parent = _claim(call, unclaimed, outlines)
        if parent is not None:
            parents[number] = parent
    return parents


def _claim(
    call: _Outline, unclaimed: dict[int | None, list[int]], outlines: list[_Outline]
) -> int | None:
    """Take the latest call, up to this one's time, that matches the longest part of its history."""
    for beginning in reversed(call.beginnings):
        earlier = unclaimed.get(beginning, [])
        count = bisect_right(earlier, call.time or float("inf"), key=lambda n: outlines[n].time)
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


def _branches(group: dict[int, GroupMember[ApiCall]], parents: dict[int, int]) -> Drafts:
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
        draft = _merged([member.value.draft for member in own], messages)
        draft.thread = draft.thread or group[line[0]].value.loose_thread
        draft.entry, draft.entries = own[0].entry, entries_of(own)
        yield draft


def _messages(calls: list[ApiCall]) -> list[Turn]:
    messages: list[Turn] = []
    for call in calls:
        own = call.draft.messages
        if call.previous_response_id and messages:
            messages = messages + without_system(own)
        else:
            messages = _with_reasoning(own, messages)
    return messages


def _with_reasoning(later: list[Turn], earlier: list[Turn]) -> list[Turn]:
    """Copy each reply's reasoning into the later history, since clients seldom send it back."""
    thoughts = {turn_key(turn): turn["reasoning"] for turn in earlier if turn.get("reasoning")}
    if not thoughts:
        return later
    return [{"reasoning": thoughts.get(turn_key(turn))} | turn for turn in later]


def _merged(drafts: list[ConversationDraft], messages: list[Turn]) -> ConversationDraft:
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
