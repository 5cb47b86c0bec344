"""Everyone who has acted. Other tables hold a person's first spelling, so they compare exactly."""

import sqlalchemy as sa

from curation.model.people import Actor, name_key
from curation.store.schema import Transaction, metadata

people = sa.Table(
    "people",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("simulated", sa.Boolean, nullable=False),
)


def register_person(tx: Transaction, actor: Actor) -> str:
    """The name to record for this person, noted on first sight."""
    if name := _first_spelling(tx, actor.name):
        return name
    row = {"key": name_key(actor.name), "name": actor.name, "simulated": actor.simulated}
    tx.execute(people.insert(), row)
    return actor.name


def recorded_name(tx: Transaction, name: str) -> str:
    """The name that this person's records carry. Safe in a read."""
    return _first_spelling(tx, name) or name


def simulated_people(tx: Transaction) -> set[str]:
    return set(tx.scalars(sa.select(people.c.name).where(people.c.simulated)))


def _first_spelling(tx: Transaction, name: str) -> str | None:
    spelling: str | None = tx.scalar(sa.select(people.c.name).where(people.c.key == name_key(name)))
    return spelling
