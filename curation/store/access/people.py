"""Everyone who has acted. Other tables use the first spelling of each person's name."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultExecutionContext

from curation.model.people import Actor, name_key
from curation.store.db.compiled import Compiled
from curation.store.db.schema import Transaction, UtcTime, metadata

people = sa.Table(
    "people",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("simulated", sa.Boolean, nullable=False),
)

_SPELLING = Compiled(sa.select(people.c.name).where(people.c.key == sa.bindparam("key")))


def register_person(tx: Transaction, actor: Actor) -> str:
    """Return the name to record for this person, and add them if they are new."""
    tx.execution_options(signed_in=_signed_in(tx) | {name_key(actor.name): actor.signed_in})
    if name := _first_spelling(tx, actor.name):
        return name
    row = {"key": name_key(actor.name), "name": actor.name, "simulated": actor.simulated}
    tx.execute(people.insert(), row)
    return actor.name


def signed_in_column(of: str, name: str = "signed_in") -> sa.Column[bool]:
    """Make a column that says whether the person in the column `of` had signed in.

    An insert fills it in from the transaction's `register_person`. It is null in older records.
    """

    def as_registered(insert: DefaultExecutionContext) -> bool | None:
        row = insert.current_parameters or {}
        return was_signed_in(insert.root_connection, row.get(of) or "")

    return sa.Column(name, sa.Boolean, default=as_registered)


def who_and_when(verb: str) -> list[sa.Column[Any]]:
    """Make the columns `VERB_by`, `VERB_at` and `signed_in`, which the audit trail reads."""
    return [
        sa.Column(f"{verb}_by", sa.Text, nullable=False),
        sa.Column(f"{verb}_at", UtcTime, nullable=False),
        signed_in_column(f"{verb}_by"),
    ]


def was_signed_in(tx: Transaction, name: str) -> bool | None:
    """Say whether a person who was registered in this transaction had signed in."""
    return _signed_in(tx).get(name_key(name))


def recorded_name(tx: Transaction, name: str) -> str:
    """Return the name that this person's records carry, without writing anything."""
    return _first_spelling(tx, name) or name


def simulated_people(tx: Transaction) -> set[str]:
    return set(tx.scalars(sa.select(people.c.name).where(people.c.simulated)))


def everyone(tx: Transaction) -> list[str]:
    return list(tx.scalars(sa.select(people.c.name).order_by(people.c.key)))


def _signed_in(tx: Transaction) -> dict[str, bool]:
    return dict(tx.get_execution_options().get("signed_in", {}))


def _first_spelling(tx: Transaction, name: str) -> str | None:
    spelling: str | None = _SPELLING.scalar(tx, key=name_key(name))
    return spelling
