"""Stored workspaces to start from, and ways to compare two."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

from curation.model.people import Actor
from curation.store.db import table_copies
from curation.store.db.upgrades import migrate, stored_revision, tables_at
from curation.workspace import open_workspace
from curation.workspace.backups.archive import open_archive
from curation.workspace.backups.creation import new_backup
from curation.workspace.core.database_identity import database_for, tie_to_database
from curation.workspace.core.folder_files import own_files
from tests.conftest import Clock
from tests.privacy.quoting import all_rows

STORED = Path(__file__).parents[1] / "stored"
LEAD = Actor(name="sim-lead")


def unpacked(folder, revision="0001"):
    shutil.unpack_archive(STORED / revision / "workspace.zip", folder)
    (folder / "goldsift.db").chmod(0o600)  # Unpacking drops the mode.
    return folder


def backed_up_as_it_is(folder, file):
    """With no upgrade first."""
    database = database_for(folder, "")
    with closing(database), database.reading() as tx, new_backup(folder, file) as backup:
        backup.copy_files()
        backup.copy_records(tx, Clock()())
    return file


def older_workspace(folder, url):
    """The first revision's, on either database."""
    unpacked(folder)
    if url:
        file = backed_up_as_it_is(folder, folder.with_name("older.zip"))
        key = bytes.fromhex(sql(folder, "SELECT value FROM secret_key")[0][0])
        (folder / "goldsift.db").unlink()
        with open_archive(file) as archive, closing(database_for(folder, url)) as database:
            _load(archive, database)
            tie_to_database(folder, database, key)
    return folder


def _load(archive, database):
    with database.writing() as tx:
        if revision := stored_revision(tx):
            table_copies.drop_tables(tx, revision)
        migrate(tx, "0001")
        for table in tables_at("0001"):
            table_copies.insert_rows(tx, table, archive.rows(table.name))
            table_copies.continue_ids_after(tx, table, archive.manifest.tables[table.name].last_id)


@contextmanager
def opened(folder, url=None):
    context = open_workspace(folder, LEAD, url=url)
    with closing(context.database):
        yield context


def contents(folder, url=None):
    """Read through the product's own tables. The events tell of each backup and restore."""
    with opened(folder, url) as context:
        rows = all_rows(context, "events", "people")
    files = {path: (folder / path).read_bytes() for path in own_files(folder)}
    return {name: sorted(map(repr, each)) for name, each in rows.items()} | files


def every_byte(folder):
    return {each: each.is_file() and each.read_bytes() for each in folder.rglob("*")}


def sql(folder, statement):
    """As someone with SQLite's own shell, where foreign keys are off."""
    with closing(sqlite3.connect(folder / "goldsift.db", isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def members(file):
    with zipfile.ZipFile(file) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def repacked(file, target, edit):
    """`edit` changes the members and the manifest in place."""
    found = members(file)
    manifest = json.loads(found["goldsift-backup.json"])
    edit(found, manifest)
    with zipfile.ZipFile(target, "w") as packed:
        for name, content in (found | {"goldsift-backup.json": json.dumps(manifest)}).items():
            packed.writestr(name, content)
    return target
