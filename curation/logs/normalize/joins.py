"""Bring together records that belong together, however they are spread through the files."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from curation.logs.files.records import Entry, Unreadable
from curation.logs.normalize.drafts import (
    WRONG_SHAPE,
    Draft,
    Found,
    Records,
    attempt,
    rejection_for,
)
from curation.model.conversation import Rejection

T = TypeVar("T")

# Beyond this many, whole groups stop waiting for an earlier one, so that memory stays bounded.
_MOST_WAITING = 10_000


class Piece(NamedTuple, Generic[T]):
    """One part of a group, such as a span of a trace."""

    group: Hashable
    entry: Entry
    value: T


Split = Callable[[Entry], Iterable[tuple[Hashable, T]]]


def joined(
    records: Records, split: Split[T], assemble: Callable[[list[T]], Draft | None]
) -> Iterator[Found]:
    """A conversation for each group. The first pass only counts, so the second knows when a group
    is whole and need not hold the files in memory."""
    counted = pieces_of(records, split)
    sizes = Counter(piece.group for piece in counted if not isinstance(piece, Rejection))
    for group in whole_groups(pieces_of(records, split), sizes):
        if isinstance(group, Rejection):
            yield group
            continue
        found = attempt(group[0].entry, assemble, [piece.value for piece in group])
        if isinstance(found, Rejection):
            yield found
        elif found[1] is not None:
            yield found[0], found[1]


def pieces_of(records: Records, split: Split[T]) -> Iterator[Piece[T] | Rejection]:
    for entry in records.entries():
        if isinstance(entry, Rejection):
            yield entry
            continue
        try:
            pieces = [Piece(group, entry, value) for group, value in split(entry)]
        except (Unreadable, *WRONG_SHAPE) as error:
            yield rejection_for(entry, error)
        else:
            yield from pieces


def whole_groups(
    pieces: Iterable[Piece[T] | Rejection], sizes: Counter[Any]
) -> Iterator[list[Piece[T]] | Rejection]:
    """Each group once it has all its pieces, in the order in which the groups began."""
    waiting: OrderedDict[Hashable, list[Piece[T]]] = OrderedDict()
    for piece in pieces:
        if isinstance(piece, Rejection):
            yield piece
            continue
        group = waiting.setdefault(piece.group, [])
        group.append(piece)
        if len(waiting) > _MOST_WAITING and len(group) == sizes[piece.group]:
            yield waiting.pop(piece.group)
        while waiting and len(waiting[oldest := next(iter(waiting))]) == sizes[oldest]:
            yield waiting.pop(oldest)
    yield from waiting.values()
