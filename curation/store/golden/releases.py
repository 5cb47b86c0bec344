"""The table of releases. A version number is never reused, even if its folder is lost."""

from collections.abc import Sequence

import sqlalchemy as sa

from curation.model.proposal import GoldenSet
from curation.model.release import StoredRelease
from curation.store.access.people import who_and_when
from curation.store.db.schema import Transaction, metadata
from curation.store.golden.proposals import golden_sets

releases = sa.Table(
    "releases",
    metadata,
    sa.Column("set_id", sa.ForeignKey(golden_sets.c.id), primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True),
    *who_and_when("released"),
    sa.Column("digest", sa.Text),
    sa.Column("cases", sa.Integer, nullable=False),
    sa.Column("self_approved", sa.Boolean, nullable=False),
    sa.Column("standings", sa.JSON, nullable=False),
    sa.Column("proposals", sa.JSON, nullable=False),
    sa.Column("revision_ids", sa.JSON, nullable=False),
)


def releases_of(tx: Transaction, golden_set: GoldenSet) -> list[StoredRelease]:
    """A set's releases, oldest first."""
    query = sa.select(*releases.c[tuple(StoredRelease.model_fields)]).filter_by(
        set_id=golden_set.id
    )
    rows = tx.execute(query.order_by(releases.c.version))
    return [StoredRelease.model_validate(row, from_attributes=True) for row in rows]


def add_release(
    tx: Transaction, golden_set: GoldenSet, release: StoredRelease, revision_ids: Sequence[int]
) -> None:
    row = release.model_dump() | {"set_id": golden_set.id, "revision_ids": list(revision_ids)}
    tx.execute(releases.insert(), row)


def finish_release(tx: Transaction, golden_set: GoldenSet, version: int, digest: str) -> None:
    update = releases.update().filter_by(set_id=golden_set.id, version=version)
    tx.execute(update.values(digest=digest))


def released_revision_ids(tx: Transaction, golden_set: GoldenSet, version: int) -> list[int]:
    query = sa.select(releases.c.revision_ids).filter_by(set_id=golden_set.id, version=version)
    return list(tx.execute(query).scalar_one())
