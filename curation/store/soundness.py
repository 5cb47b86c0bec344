"""What can be wrong inside a database."""

from typing import NamedTuple

import sqlalchemy as sa

from curation.store.schema import Transaction
from curation.store.upgrade import tables_at


class BrokenLink(NamedTuple):
    """`removal` is SQL that deletes the rows that point at nothing."""

    table: str
    target: str
    rows: int
    removal: str


def is_file_damaged(tx: Transaction) -> bool:
    """Reads all of an SQLite file. PostgreSQL's files are its server's to check."""
    if tx.dialect.name != "sqlite":
        return False
    return bool(tx.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok")


def missing_parts(tx: Transaction, revision: str) -> list[str]:
    """Tables, and columns as TABLE.COLUMN."""
    columns = sa.inspect(tx).get_multi_columns()
    present = {table: {each["name"] for each in found} for (_, table), found in columns.items()}
    missing = []
    for table in tables_at(revision):
        if table.name in present:
            lacking = (each.name for each in table.c if each.name not in present[table.name])
            missing += [f"{table.name}.{name}" for name in lacking]
        else:
            missing.append(table.name)
    return missing


def broken_links(tx: Transaction, revision: str) -> list[BrokenLink]:
    """Both databases prevent these, unless someone has edited one with that turned off."""
    broken = []
    for table in tables_at(revision):
        for link in sorted(table.foreign_key_constraints, key=lambda each: each.column_keys):
            target = link.referred_table.alias("target")
            matches = (target.c[key.column.name] == key.parent for key in link.elements)
            given = (column.is_not(None) for column in link.columns)
            dangling = sa.and_(*given, ~sa.exists().where(*matches).correlate(table))
            if rows := tx.scalar(sa.select(sa.func.count()).select_from(table).where(dangling)):
                removal = " ".join(str(table.delete().where(dangling).compile(tx)).split())
                broken.append(BrokenLink(table.name, link.referred_table.name, rows, removal))
    return broken
