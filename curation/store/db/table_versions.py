"""A version for each table, which the database itself changes whenever the table is written.

Triggers do it, so it holds for every process, for cascades and for SQL typed by hand. The versions
are no records: a backup leaves them out.
"""

import sqlalchemy as sa

from curation.store.db.schema import Transaction

VERSIONS_TABLE = "table_versions"

_versions = sa.table(VERSIONS_TABLE, sa.column("name"), sa.column("version"))

# One update for each transaction, since PostgreSQL keeps every version of a row until it ends.
_POSTGRES_FUNCTION = """
    CREATE OR REPLACE FUNCTION new_table_version() RETURNS trigger LANGUAGE plpgsql
    SET search_path FROM CURRENT AS $$ BEGIN
        UPDATE table_versions SET version = txid_current()
        WHERE name = TG_TABLE_NAME AND version <> txid_current();
        RETURN NULL;
    END $$
"""
_POSTGRES_TRIGGERS = [
    "CREATE OR REPLACE TRIGGER new_version AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE "
    'ON "{table}" EXECUTE FUNCTION new_table_version()'
]
_SQLITE_TRIGGERS = [
    f'CREATE TRIGGER IF NOT EXISTS "{{table}}_{write}" AFTER {write} ON "{{table}}" BEGIN '
    "UPDATE table_versions SET version = random() WHERE name = '{table}'; END"
    for write in ("insert", "update", "delete")
]


def read_versions(tx: Transaction) -> dict[str, int]:
    return dict(tx.execute(sa.select(_versions)).all())


def watch_every_table(tx: Transaction) -> None:
    """Give each table a version and its triggers. It follows each upgrade, so none is missed."""
    tables = set(sa.inspect(tx).get_table_names())
    if VERSIONS_TABLE not in tables:
        return
    tables -= {VERSIONS_TABLE}
    if new := sorted(tables - read_versions(tx).keys()):
        tx.execute(_versions.insert(), [{"name": name, "version": 0} for name in new])
    triggers = _SQLITE_TRIGGERS
    if tx.dialect.name == "postgresql":
        tx.exec_driver_sql(_POSTGRES_FUNCTION)
        triggers = _POSTGRES_TRIGGERS
    for table in sorted(tables):
        for trigger in triggers:
            tx.exec_driver_sql(trigger.format(table=table))
