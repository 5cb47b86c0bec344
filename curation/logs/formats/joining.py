"""Joins the records of one conversation, however they are spread through the files."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import repeat
from typing import Any, Generic, NamedTuple, TypeVar

from curation.logs.files.records import FileEntry
from curation.logs.formats.log_format import BAD_RECORD, Drafts, LogEntries, rejection_for
from curation.logs.normalize.conversations import ConversationDraft
from curation.model.conversation import Rejection

T = TypeVar("T")

# Beyond this many, whole groups stop waiting for an earlier one, so that memory stays bounded.
_MAX_WAITING = 10_000


class GroupMember(NamedTuple, Generic[T]):
    """One part of a group, such as a span of a trace."""

    group: Hashable
    entry: FileEntry
    value: T


Split = Callable[[FileEntry], Iterable[tuple[Hashable, T]]]
Groups = Iterator[list[GroupMember[T]] | Rejection]


def joined(
    records: LogEntries, split: Split[T], assemble: Callable[[list[T]], ConversationDraft | None]
) -> Drafts:
    """Yield a conversation for each group of records."""
    groups = whole_groups(members_of(records, split), group_sizes(records, split))
    yield from assembled(records, groups, lambda group: assemble([each.value for each in group]))


def group_sizes(records: LogEntries, split: Split[T]) -> Counter[Hashable]:
    """Count each group's records, so that a later pass need not hold the files in memory."""
    counted = members_of(LogEntries(records.entries, records.paths), split)
    return Counter(member.group for member in counted if not isinstance(member, Rejection))


def assembled(
    records: LogEntries,
    groups: Groups[T],
    assemble: Callable[[list[GroupMember[T]]], ConversationDraft | None],
) -> Drafts:
    for group in groups:
        if isinstance(group, Rejection):
            yield group
            continue
        try:
            draft = assemble(group)
        except BAD_RECORD as error:
            yield rejection_for(group[0].entry, error)
        else:
            if draft is None:
                records.on_skipped(entries_of(group))
            else:
                draft.entry, draft.entries = group[0].entry, entries_of(group)
                yield draft


def entries_of(members: Iterable[GroupMember[T]]) -> list[FileEntry]:
    """List the records of some members, each once, for a draft's `entries`."""
    return list({id(member.entry): member.entry for member in members}.values())


def members_of(records: LogEntries, split: Split[T]) -> Iterator[GroupMember[T] | Rejection]:
    for entry in records.entries():
        if isinstance(entry, Rejection):
            yield entry
            continue
        try:
            found = list(split(entry))
        except BAD_RECORD as error:
            yield rejection_for(entry, error)
        else:
            if not found:
                records.on_skipped([entry])
            is_shared = any(group != found[0][0] for group, _ in found)
            entries = entry.shared_by([value for _, value in found]) if is_shared else repeat(entry)
            for (group, value), own in zip(found, entries, strict=False):
                yield GroupMember(group, own, value)


def whole_groups(members: Iterable[GroupMember[T] | Rejection], sizes: Counter[Any]) -> Groups[T]:
    """Yield each group once it is complete, in the order in which the groups began."""
    waiting: OrderedDict[Hashable, list[GroupMember[T]]] = OrderedDict()
    for member in members:
        if isinstance(member, Rejection):
            yield member
            continue
        group = waiting.setdefault(member.group, [])
        group.append(member)
        if len(waiting) > _MAX_WAITING and len(group) == sizes[member.group]:
            yield waiting.pop(member.group)
        while waiting and len(waiting[oldest := next(iter(waiting))]) == sizes[oldest]:
            yield waiting.pop(oldest)
    yield from waiting.values()
