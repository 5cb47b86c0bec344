"""Audit events, for actions that leave no other record. They are only appended."""

from datetime import datetime

import sqlalchemy as sa

from curation.model.audit import Event, kind_of
from curation.model.people import Actor
from curation.store.access.people import register_person
from curation.store.db.schema import Transaction, UtcTime, table_with_id

events = table_with_id(
    "events",
    sa.Column("at", UtcTime, nullable=False),
    sa.Column("person", sa.Text, nullable=False),
    sa.Column("signed_in", sa.Boolean, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
    sa.Index(None, "at", "id"),
    sa.Index(None, "person", "at", "id"),
    sa.Index(None, "kind", "at", "id"),
    sa.Index(None, "person", "kind", "at", "id"),
)


def add_event(
    tx: Transaction, action: Event, target: str, detail: str, *, by: Actor, at: datetime
) -> None:
    who = {"person": register_person(tx, by), "signed_in": by.signed_in}
    what = {"kind": kind_of(action), "action": action, "target": target, "detail": detail}
    tx.execute(events.insert().values(**who, **what, at=at))
