"""The schema's revisions, and moving a database from one to a later one."""

from functools import cache
from pathlib import Path

import sqlalchemy as sa

from curation.errors import Conflict
from curation.store.db.database import Database
from curation.store.db.schema import Transaction

MIGRATIONS = Path(__file__).with_name("migrations")
REVISION_TABLE = "alembic_version"


def known_revisions() -> list[str]:
    """Oldest first. Read from the files' names, which spares most commands Alembic's import."""
    return sorted(file.name.split("_")[0] for file in MIGRATIONS.glob("versions/[0-9]*.py"))


def latest_revision() -> str:
    return known_revisions()[-1]


def stored_revision(tx: Transaction) -> str | None:
    if not sa.inspect(tx).has_table(REVISION_TABLE):
        return None
    revision: str | None = tx.scalar(sa.text(f"SELECT version_num FROM {REVISION_TABLE}"))
    return revision


def usable_revision(tx: Transaction) -> str | None:
    """The stored revision, unless it is one that this version does not know."""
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
    """Each after those that it points at.

    Reflected from a scratch database, since a real one may hold other programs' tables as well.
    """
    engine, found = sa.create_engine("sqlite://"), sa.MetaData()
    with engine.begin() as scratch:
        migrate(scratch, revision)
        found.reflect(scratch)
    engine.dispose()
    return tuple(table for table in found.sorted_tables if table.name != REVISION_TABLE)
