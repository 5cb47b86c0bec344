"""Checks that a restore would lose nobody's work, and mix with none."""

import hashlib
from pathlib import Path

from curation.errors import Conflict
from curation.model.backup import BackupManifest
from curation.model.plurals import some_of
from curation.review.default_categories import DEFAULT_CATEGORIES
from curation.store.db.database import Database
from curation.store.db.schema import Transaction
from curation.store.db.secret_key import find_secret_key, strangers_tables
from curation.store.db.table_copies import count_rows
from curation.store.db.upgrades import tables_at, usable_revision
from curation.store.review.categories import all_categories
from curation.workspace.core.bundled_files import STARTER_RUBRICS
from curation.workspace.core.database_identity import URL_VARIABLE, key_of_own_database, tied_id
from curation.workspace.core.folder_files import own_files
from curation.workspace.core.settings import FIRST_SETTINGS, SETTINGS_FILE

_NEW_FOLDER = "Restore into a new folder, with --workspace."
_NEW_DATABASE = f"Name a new database in {URL_VARIABLE}, and a new folder with --workspace."
_ROWS_FROM_INIT = {
    "secret_key": 1,
    "categories": len(DEFAULT_CATEGORIES),
    "category_names": len(DEFAULT_CATEGORIES),
}


def files_from_init(folder: Path) -> dict[str, bytes]:
    """Return the files that are still as `init` wrote them."""
    starters = {
        f"rubrics/{each.name}": each.read_bytes() for each in STARTER_RUBRICS.glob("*.toml")
    }
    written = starters | {SETTINGS_FILE: FIRST_SETTINGS.encode()}
    present = (path for path in own_files(folder) if path in written)
    return {
        path: written[path] for path in present if (folder / path).read_bytes() == written[path]
    }


def refuse_files_in_use(folder: Path, manifest: BackupManifest) -> None:
    """Refuse a folder with files of its own. Those from `init` or from the backup are fine."""
    untouched = files_from_init(folder)
    others = (path for path in own_files(folder) if path not in untouched)
    if differing := [path for path in others if _digest(folder / path) != manifest.files.get(path)]:
        raise Conflict(
            f"{folder} is not empty: it has its own {some_of(differing, 3)}. {_NEW_FOLDER}"
        )


def refuse_records_in_use(
    tx: Transaction, folder: Path, database: Database, manifest: BackupManifest, *, resuming: bool
) -> None:
    if used := strangers_tables(tx) or _tables_in_use(tx):
        place = folder if database.file else f"The {database.name}"
        what = "records" if find_secret_key(tx) else "other tables"
        advice = _NEW_FOLDER if database.file else _NEW_DATABASE
        raise Conflict(f"{place} is not empty: it has {what} ({some_of(used, 3)}). {advice}")
    if resuming:
        return  # The folder may be tied to the backup's key already.
    is_anothers = tied_id(folder) not in (None, manifest.workspace)
    if key_of_own_database(tx, folder, database) is None and is_anothers:
        raise Conflict(f"{folder} belongs to another PostgreSQL database. {_NEW_FOLDER}")


def _tables_in_use(tx: Transaction) -> list[str]:
    if (revision := usable_revision(tx)) is None:
        return []
    tables = tables_at(revision)
    if used := [t.name for t in tables if count_rows(tx, t) > _ROWS_FROM_INIT.get(t.name, 0)]:
        return sorted(used)
    categories = [(c.name, c.stage, c.description) for c in all_categories(tx) if not c.retired]
    return ["categories"] if find_secret_key(tx) and categories != [*DEFAULT_CATEGORIES] else []


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
