"""Reads the audit trail backwards from any entry, by index."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import UTC, datetime, time
from typing import Any, NamedTuple

import sqlalchemy as sa

from curation.model.audit import TrailFilter, TrailPlace
from curation.store.access.audit_sources import SOURCES, AuditSource
from curation.store.db.schema import Transaction

OpenTransaction = Callable[[], AbstractContextManager[Transaction]]


class Act(NamedTuple):
    place: TrailPlace
    person: str
    at: datetime
    signed_in: bool | None
    action: str
    target: str | None
    detail: str | None
    conversation: str | None


# A row has the columns of its source, and then its key.
_SELECTED = len(Act._fields) - 1


def acts_before(
    reading: OpenTransaction, wanted: TrailFilter, before: TrailPlace | None, at_once: int
) -> Iterator[Act]:
    """Yield entries, newest first. Each batch is a separate read, so no erasure is held up."""

    def acts_in(rank: int, source: AuditSource) -> Iterator[Act]:
        place, query = before, _matching(source, wanted).limit(at_once)
        while True:
            with reading() as tx:
                rows = tx.execute(query.where(_earlier(rank, source, place))).all()
            for row in map(tuple[Any, ...], rows):
                place = (row[1], rank, row[_SELECTED:])
                yield Act(place, *row[:_SELECTED])
            if len(rows) < at_once:
                return

    chosen = (each for each in enumerate(SOURCES) if _may_hold(each[1], wanted))
    return heapq.merge(*(acts_in(*each) for each in chosen), reverse=True)


def _may_hold(source: AuditSource, wanted: TrailFilter) -> bool:
    return not isinstance(source.kind, str) or wanted.kind in (None, source.kind)


def _matching(source: AuditSource, wanted: TrailFilter) -> sa.Select[Any]:
    query = source.query.add_columns(*(each.label(None) for each in source.key))
    if wanted.kind and not isinstance(source.kind, str):
        query = query.where(source.kind == wanted.kind)
    if wanted.person:
        query = query.where(source.person == wanted.person)
    if wanted.since:
        query = query.where(source.at >= datetime.combine(wanted.since, time.min, UTC))
    if wanted.until:
        query = query.where(source.at <= datetime.combine(wanted.until, time.max, UTC))
    return query.order_by(*(each.desc() for each in (source.at, *source.key)))


def _earlier(rank: int, source: AuditSource, place: TrailPlace | None) -> sa.ColumnElement[bool]:
    if place is None:
        return sa.true()
    at, its_rank, key = place
    if rank == its_rank:
        return sa.tuple_(source.at, *source.key) < (at, *key)
    return source.at <= at if rank < its_rank else source.at < at
