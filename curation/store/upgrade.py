"""Brings a database to this version's schema."""

from pathlib import Path

import sqlalchemy as sa

from curation.errors import Conflict
from curation.store.database import Database
from curation.store.schema import Transaction

MIGRATIONS = Path(__file__).with_name("migrations")


def known_revisions() -> list[str]:
    """Oldest first. Read from the files' names, which spares most commands Alembic's import."""
    return sorted(file.name.split("_")[0] for file in MIGRATIONS.glob("versions/[0-9]*.py"))


def stored_revision(tx: Transaction) -> str | None:
    if not sa.inspect(tx).has_table("alembic_version"):
        return None
    revision: str | None = tx.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return revision


def upgrade(database: Database) -> None:
    revisions = known_revisions()
    with database.reading() as tx:
        revision = stored_revision(tx)
    if revision == revisions[-1]:
        return
    if revision is not None and revision not in revisions:
        raise Conflict("A newer Goldsift wrote this workspace. Upgrade Goldsift to open it.")

    from alembic import command
    from alembic.config import Config

    with database.writing() as tx:
        config = Config(attributes={"connection": tx})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
