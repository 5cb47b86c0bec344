"""Checks that the folder and the database belong to the same workspace.

A SQLite file is inside its folder. A PostgreSQL database is tied to its folder by a file there,
which holds a digest of the database's key and may be checked in.
"""

import os
from pathlib import Path

from curation.disk import write_whole
from curation.errors import Conflict
from curation.model.digests import keyed_digest
from curation.store.db.database import Database
from curation.store.db.schema import Transaction
from curation.store.db.secret_key import find_secret_key, strangers_tables
from curation.workspace.core.settings import SETTINGS_FILE

URL_VARIABLE = "GOLDSIFT_DATABASE_URL"
DATABASE_FILE = "goldsift.db"
TIE_FILE = "goldsift.postgresql"

_TIE_HEADING = f"# This workspace's records are in PostgreSQL, at {URL_VARIABLE}. Its id:"


def database_for(folder: Path, url: str | None = None, *, read_only: bool = False) -> Database:
    """Choose the folder's database. `url` overrides the variable, and "" means SQLite."""
    url = (os.environ.get(URL_VARIABLE, "") if url is None else url).strip()
    if url and (folder / DATABASE_FILE).exists():
        raise Conflict(
            f"{URL_VARIABLE} is set, but {folder} keeps its records in {DATABASE_FILE}. Unset it "
            "to work here. To move to PostgreSQL, run `goldsift backup FILE` without it, then "
            "`goldsift restore FILE` with it in a new folder."
        )
    if not url and (folder / TIE_FILE).exists():
        raise Conflict(
            f"{folder} keeps its records in PostgreSQL, but {URL_VARIABLE} is not set. "
            "Set it to that database's URL."
        )
    return Database(url or folder / DATABASE_FILE, read_only=read_only)


def key_of_own_database(tx: Transaction, folder: Path, database: Database) -> bytes | None:
    """Return the database's key, or None if it is empty. Refuse another workspace's database."""
    if database.file:
        return find_secret_key(tx)
    if tables := strangers_tables(tx):
        raise Conflict(
            f"The {database.name} has tables that are not Goldsift's, such as '{tables[0]}'. "
            f"Make an empty database, and name it in {URL_VARIABLE}."
        )
    key, tied_to = find_secret_key(tx), tied_id(folder)
    if key and tied_to != workspace_id(key):
        raise Conflict(
            f"The {database.name} holds another workspace, not that of {folder}. Name this "
            f"folder's own database in {URL_VARIABLE}, or an empty one for a new workspace. "
            "To work in the other, use its folder or a checkout of it. If that is lost, write "
            f"{workspace_id(key)} into {TIE_FILE} in a new folder, and run `goldsift init` there."
        )
    return key


def tie_to_database(folder: Path, database: Database, key: bytes) -> None:
    """Write the tie file. Do so before the key is committed, or a crash locks everyone out."""
    if database.file is None and tied_id(folder) != workspace_id(key):
        write_whole(folder / TIE_FILE, f"{_TIE_HEADING}\n{workspace_id(key)}\n".encode())


def no_records(folder: Path, database: Database) -> Conflict:
    if database.file:
        return Conflict(f"{database.file} is empty. Restore a backup into a new folder.")
    return Conflict(
        f"The {database.name} is empty, so it is not the one that {folder} belongs to. Check "
        f"{URL_VARIABLE}. `goldsift backup` and `goldsift restore` move records to a new database. "
        f"To start again with none, delete {TIE_FILE} and run `goldsift init`."
    )


def workspace_id(key: bytes) -> str:
    """Return the id used in the tie file and in backups. It reveals nothing of the key."""
    return keyed_digest(key, "workspace id", "")


def tied_id(folder: Path) -> str | None:
    file = folder / TIE_FILE
    words = file.read_text(encoding="utf-8", errors="replace").split() if file.is_file() else []
    return words[-1] if words else None


IGNORE_FILE = ".gitignore"
IGNORED = f"{DATABASE_FILE}*\ncatalog/\nbackups/\n*.zip\n*.partial\n"


def is_workspace(folder: Path) -> bool:
    has_records = (folder / DATABASE_FILE).is_file() or (folder / TIE_FILE).is_file()
    return has_records and (folder / SETTINGS_FILE).is_file()
