"""Searches the conversations. Only one page of them is ever read out of the database."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, time
from functools import partial, reduce
from operator import getitem
from typing import Any

import sqlalchemy as sa

from curation.errors import BadInput
from curation.model.label import Verdict
from curation.model.pseudonyms import tag_of, value_digest
from curation.model.search import Hit, Hits, Search
from curation.model.search_text import excerpt, search_terms
from curation.store.conversations.records import HAS_TEXT, conversations
from curation.store.db.schema import Transaction, rows_among
from curation.store.judges.verdicts import verdicts
from curation.store.queues.records import LABELS_COUNT, get_queue, items, queues
from curation.store.review.counted_labels import IS_CURRENT
from curation.store.review.labels import labels

COUNTED_AHEAD = 1000
_UNSEARCHABLE = re.compile(r'["\\\x00-\x1f]')
_JSON_LITERAL = re.compile(r"true|false|-?\d[\d.e+-]*")
_NUL_AND_STAND_IN = (r"\u0000", r"\u0001")

Timed = tuple[datetime | None, dict[str, Any]]


def search_page(tx: Transaction, secret: bytes, search: Search, *, skip: int, size: int) -> Hits:
    """Find one page and count the matches in a single pass, which stops once it has enough."""
    queue_id = get_queue(tx, search.queue).id if search.queue else None
    newest_first = conversations.c.number.desc()
    matching = sa.select(conversations.c.number).where(*_conditions(tx, secret, search, queue_id))
    most = skip + max(size, COUNTED_AHEAD)
    numbers = list(tx.scalars(matching.order_by(newest_first).limit(most + 1)))
    shown = sa.select(
        *conversations.c["id", "timestamp", "split", "opening", "transcript"],
        conversations.c.id.in_(_labelled(queue_id, correlated=True)).label("labelled"),
    ).where(conversations.c.number.in_(numbers[skip : skip + size]))
    rows = tx.execute(shown.order_by(newest_first)).mappings()
    hits = [_hit(row, _terms(search.text)) for row in rows]
    return Hits(
        conversations=tuple(hits), matches=min(len(numbers), most), more=len(numbers) > most
    )


def recent_metadata(tx: Transaction, most: int) -> list[dict[str, Any]]:
    query = sa.select(conversations.c.metadata).order_by(conversations.c.number.desc())
    return list(tx.scalars(query.where(HAS_TEXT).limit(most)))


def times_and_metadata(tx: Transaction, ids: Iterable[str]) -> dict[str, Timed]:
    query = sa.select(*conversations.c["id", "timestamp", "metadata"]).order_by(conversations.c.id)
    rows = rows_among(tx, query, conversations.c.id, ids)
    return {row.id: (row.timestamp, row.metadata) for row in rows}


def verdicts_on(tx: Transaction, conversation_id: str) -> list[Verdict]:
    """Return each judge's latest verdict on each question."""
    query = sa.select(verdicts).filter_by(conversation_id=conversation_id).order_by(verdicts.c.id)
    last = {(row.judge, row.question, row.scope): row for row in tx.execute(query)}
    return [Verdict.model_validate(row, from_attributes=True) for row in last.values()]


def _conditions(
    tx: Transaction, secret: bytes, search: Search, queue_id: int | None
) -> Iterator[sa.ColumnElement[bool]]:
    column = conversations.c
    yield HAS_TEXT
    if search.since:
        yield column.timestamp >= datetime.combine(search.since, time.min, UTC)
    if search.until:
        yield column.timestamp <= datetime.combine(search.until, time.max, UTC)
    if search.split:
        yield column.split == search.split
    if queue_id is not None:
        yield column.id.in_(sa.select(items.c.conversation_id).filter_by(queue_id=queue_id))
    if search.labelled is not None:
        labelled = column.id.in_(_labelled(queue_id, correlated=False))
        yield labelled if search.labelled else ~labelled
    for key, value in search.metadata.items():
        yield _has_metadata(tx, key, value, tag_of(value_digest(secret, value)))
    if terms := _terms(search.text):
        holds = partial(column.search_text.contains, autoescape=True)
        found = (sa.or_(*map(holds, spellings)) for spellings in terms)
        yield (column.id == search.text.strip()) | sa.and_(*found)


def _has_metadata(tx: Transaction, key: str, value: str, tag: str) -> sa.ColumnElement[bool]:
    """Match a value in the JSON text, since each database spells numbers and booleans its own way.

    A redacted value is matched by the `tag` of its pseudonym. A key with dots may be a path.
    """
    if _UNSEARCHABLE.search(key):
        raise BadInput(
            "A metadata key with a quotation mark, a backslash or a control character "
            "cannot be searched."
        )
    spellings = [json.dumps(value, ensure_ascii=False)]
    if _JSON_LITERAL.fullmatch(value):
        spellings += [value, f"{value}.0"]  # A logged 1.0 is typed as 1.
    paths = dict.fromkeys([(key,), tuple(key.removeprefix("metadata.").split("."))])
    if tx.dialect.name == "sqlite":
        # Given one path, `json_extract` converts the value. Given two, it returns JSON text.
        quoted = ("$" + "".join(f'."{step}"' for step in path) for path in paths)
        found = [
            sa.func.json_extract(conversations.c.metadata, p, p, type_=sa.Text) for p in quoted
        ]
        return _any_is(found, [f"[{each},{each}]" for each in spellings], f'["%{tag}>%')
    # PostgreSQL stores JSON that has a NUL, but refuses to look into it.
    readable = sa.func.replace(sa.cast(conversations.c.metadata, sa.Text), *_NUL_AND_STAND_IN)
    whole: Any = sa.cast(readable, sa.JSON)
    inside = (reduce(getitem, path, whole) for path in paths)
    spellings = [each.replace(*_NUL_AND_STAND_IN) for each in spellings]
    return _any_is([sa.cast(each, sa.Text) for each in inside], spellings, f'"%{tag}>%')


def _any_is(
    found: Iterable[sa.ColumnElement[str]], spellings: list[str], pattern: str
) -> sa.ColumnElement[bool]:
    return sa.or_(*(each.in_(spellings) | each.like(pattern) for each in found))


def _labelled(queue_id: int | None, *, correlated: bool) -> sa.Select[Any]:
    """Select the conversations with an answer that still counts, outside practice queues."""
    query = sa.select(items.c.conversation_id).join(labels).join(queues)
    query = query.where(labels.c.status == "answered", IS_CURRENT)
    if correlated:
        query = query.where(items.c.conversation_id == conversations.c.id)
    return query.where(LABELS_COUNT if queue_id is None else queues.c.id == queue_id)


def _terms(text: str) -> list[tuple[str, ...]]:
    terms = search_terms(text)
    if terms and not any(terms):
        raise BadInput("Search ignores commas, colons and Markdown's marks. Add a word.")
    return list(filter(None, terms))


def _hit(row: sa.RowMapping, terms: list[tuple[str, ...]]) -> Hit:
    fields = dict(row)
    transcript, spellings = fields.pop("transcript"), terms[0] if terms else ()
    found = (excerpt(transcript, each) for each in spellings)
    return Hit(excerpt=next(filter(None, found), None), **fields)
