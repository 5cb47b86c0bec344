"""Text that reviewers marked as personal.

While a mark waits, the columns that everyone reads hold a placeholder. The original text is in
`withheld_texts`, which is read only to decide on the mark.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from curation.errors import NotFound
from curation.model.privacy import Mark, MarkOutcome
from curation.store.access.people import was_signed_in, who_and_when
from curation.store.conversations.records import conversations
from curation.store.db.compiled import Compiled, among
from curation.store.db.schema import Transaction, UtcTime, metadata, rows_among, table_with_id

marks = table_with_id(
    "marks",
    sa.Column("conversation_id", sa.ForeignKey(conversations.c.id), nullable=False, index=True),
    sa.Column("placeholder", sa.Text, nullable=False),
    sa.Column("places", sa.JSON, nullable=False),
    *who_and_when("marked"),
    sa.Column("outcome", sa.Text),
    sa.Column("decided_by", sa.Text),
    sa.Column("decided_at", UtcTime),
    sa.Column("decider_signed_in", sa.Boolean),
    sa.Column("follows", sa.Integer),
    # Ids are never reused, or a curator's open page could decide the wrong mark.
    sqlite_autoincrement=True,
)

withheld_texts = sa.Table(
    "withheld_texts",
    metadata,
    sa.Column("conversation_id", sa.ForeignKey(conversations.c.id), primary_key=True),
    sa.Column("place", sa.Text, primary_key=True),
    sa.Column("shown_length", sa.Integer, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
)

_PENDING = marks.c.outcome.is_(None)
_EVER_MARKED = Compiled(sa.select(marks.c.conversation_id).where(among(marks.c.conversation_id)))


class Withheld(NamedTuple):
    """An original text. `shown_length` is the length of its replacement, which may grow later."""

    shown_length: int
    text: str


def add_mark(
    tx: Transaction, conversation_id: str, placeholder: str, *, by: str, at: datetime
) -> Mark:
    row = {"conversation_id": conversation_id, "placeholder": placeholder, "places": []}
    insert = marks.insert().values(**row, marked_by=by, marked_at=at).returning(marks)
    return Mark.model_validate(tx.execute(insert).one(), from_attributes=True)


def add_follower(tx: Transaction, leader: Mark, conversation_id: str, placeholder: str) -> Mark:
    row = leader.model_dump(include={"marked_by", "marked_at"})
    row |= {"conversation_id": conversation_id, "placeholder": placeholder, "places": []}
    insert = marks.insert().values(**row, follows=leader.follows or leader.id).returning(marks)
    return Mark.model_validate(tx.execute(insert).one(), from_attributes=True)


def get_mark(tx: Transaction, mark_id: int) -> Mark:
    row = (
        tx.execute(sa.select(marks).filter_by(id=mark_id)).first() if 0 < mark_id < 2**31 else None
    )
    if row is None:
        raise NotFound(
            f"There is no mark {mark_id}.", hint="`goldsift marks list` shows those that wait."
        )
    return Mark.model_validate(row, from_attributes=True)


def waiting_marks(tx: Transaction, conversation_id: str | None = None) -> list[Mark]:
    """List the marks that wait, oldest first."""
    query = sa.select(marks).where(_PENDING).order_by(marks.c.id)
    if conversation_id is not None:
        query = query.where(marks.c.conversation_id == conversation_id)
    return [Mark.model_validate(row, from_attributes=True) for row in tx.execute(query)]


def confirmed_marks(tx: Transaction) -> list[Mark]:
    rows = tx.execute(sa.select(marks).filter_by(outcome="confirmed"))
    return [Mark.model_validate(row, from_attributes=True) for row in rows]


def current_marks_near(tx: Transaction, hashes: Collection[str]) -> list[Mark]:
    """List the marks, except dismissed ones, on conversations with one of these hashes."""
    names = ("thread_hash", "source_id_hash", "content_hash", "subject_hash")
    query = sa.select(marks, *conversations.c[names]).join(conversations).order_by(marks.c.id)
    rows = tx.execute(query.where(_PENDING | (marks.c.outcome == "confirmed")))
    near = (row for row in rows if any(getattr(row, name) in hashes for name in names))
    return [Mark.model_validate(row, from_attributes=True) for row in near]


def marked_among(tx: Transaction, ids: Iterable[str]) -> set[str]:
    query = sa.select(marks.c.conversation_id).where(_PENDING)
    return {row.conversation_id for row in rows_among(tx, query, marks.c.conversation_id, ids)}


def ever_marked_among(tx: Transaction, ids: Iterable[str]) -> set[str]:
    """Find those of a card's few conversations that have a mark, even one that was decided."""
    return {row[0] for row in _EVER_MARKED.rows_among(tx, ids)}


def set_places(tx: Transaction, mark: Mark, places: Sequence[tuple[int, int]]) -> None:
    tx.execute(marks.update().filter_by(id=mark.id).values(places=list(places)))


def begin_confirming(tx: Transaction, mark: Mark, *, by: str) -> None:
    """Record who confirmed a mark. It still waits, but can no longer be dismissed."""
    tx.execute(marks.update().filter_by(id=mark.id, decided_by=None).values(decided_by=by))


def close_mark(tx: Transaction, mark: Mark, outcome: MarkOutcome, *, by: str, at: datetime) -> None:
    decision = {"outcome": outcome, "decided_by": by, "decided_at": at, "places": []}
    update = marks.update().values(**decision, decider_signed_in=was_signed_in(tx, by))
    tx.execute(update.filter_by(id=mark.id))


def withheld_of(tx: Transaction, conversation_id: str) -> dict[str, Withheld]:
    rows = tx.execute(sa.select(withheld_texts).filter_by(conversation_id=conversation_id))
    return {row.place: Withheld(row.shown_length, row.text) for row in rows}


def set_withheld(tx: Transaction, conversation_id: str, texts: dict[str, Withheld]) -> None:
    tx.execute(withheld_texts.delete().filter_by(conversation_id=conversation_id))
    for place, each in texts.items():
        row = {"conversation_id": conversation_id, "place": place}
        tx.execute(withheld_texts.insert(), row | each._asdict())


def drop_withheld(tx: Transaction, conversation_id: str, place: str) -> None:
    tx.execute(withheld_texts.delete().filter_by(conversation_id=conversation_id, place=place))
