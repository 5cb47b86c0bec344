"""Refuses to open a half-restored workspace, or one that a newer version wrote."""

from contextlib import closing
from pathlib import Path

from curation.errors import Conflict
from curation.store.db.secret_key import find_secret_key
from curation.store.db.upgrades import usable_revision
from curation.workspace.core.database_identity import database_for

RESTORING_MARKER = "goldsift.restoring"


def refuse_half_restored(folder: Path) -> None:
    if (folder / RESTORING_MARKER).exists():
        raise Conflict(
            f"A restore into {folder} has not finished. If it is no longer running, "
            "run the same `goldsift restore` again."
        )


def refuse_newer(folder: Path, url: str | None) -> None:
    """Refuse a newer workspace. Call it before its settings are read and taken for mistakes."""
    with closing(database_for(folder, url, read_only=True)) as database:
        if database.file is None or database.file.exists():
            with database.reading() as tx:
                if find_secret_key(tx):  # Otherwise the revision may be another program's.
                    usable_revision(tx)
