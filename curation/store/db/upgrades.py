"""Lists the schema's revisions, and migrates a database to a later one."""

from functools import cache
from pathlib import Path

import sqlalchemy as sa

from curation.errors import Conflict
from curation.store.db.database import Database
from curation.store.db.schema import Transaction
from curation.store.db.table_versions import VERSIONS_TABLE

MIGRATIONS = Path(__file__).with_name("migrations")
REVISION_TABLE = "alembic_version"
# They describe the database, and hold no records.
OWN_TABLES = (REVISION_TABLE, VERSIONS_TABLE)


def known_revisions() -> list[str]:
    """List the revisions, oldest first. File names are used, because Alembic is slow to import."""
    return sorted(file.name.split("_")[0] for file in MIGRATIONS.glob("versions/[0-9]*.py"))


def latest_revision() -> str:
    return known_revisions()[-1]


def stored_revision(tx: Transaction) -> str | None:
    if not sa.inspect(tx).has_table(REVISION_TABLE):
        return None
    revision: str | None = tx.scalar(sa.text(f"SELECT version_num FROM {REVISION_TABLE}"))
    return revision


def usable_revision(tx: Transaction) -> str | None:
    """Return the stored revision, and refuse one that a newer version wrote."""
    revision = stored_revision(tx)
    if revision is not None and revision not in known_revisions():
        raise Conflict("A newer Goldsift wrote this workspace. Upgrade Goldsift to open it.")
    return revision


def migrate(tx: Transaction, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def upgrade(database: Database) -> None:
    with database.reading() as tx:
        revision = usable_revision(tx)
    if revision != latest_revision():
        with database.writing() as tx:
            migrate(tx)


@cache
def tables_at(revision: str) -> tuple[sa.Table, ...]:
    """List a revision's tables, each after those that it refers to.

    They are reflected from a scratch database, since a real one may hold other programs' tables.
    """
    engine, found = sa.create_engine("sqlite://"), sa.MetaData()
    with engine.begin() as scratch:
        migrate(scratch, revision)
        found.reflect(scratch)
    engine.dispose()
    return tuple(table for table in found.sorted_tables if table.name not in OWN_TABLES)
