"""Upgrades an older workspace, after making a backup of it."""

import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from curation.disk import write_whole
from curation.errors import GoldsiftError, Unavailable
from curation.model.people import Actor
from curation.store.access.audit_events import add_event
from curation.store.db.database import Database
from curation.store.db.schema import Transaction
from curation.store.db.upgrades import latest_revision, migrate, usable_revision
from curation.workspace.core.bundled_files import STARTER_RUBRICS
from curation.workspace.core.folder_files import BACKUPS_FOLDER, upgrade_backup_name
from curation.workspace.privacy.removal_record import publish_record

_LAST_WITH_ENGLISH_REDACTION = "0003"
# The starter rubrics that a workspace of an earlier revision was made without.
_STARTERS_SINCE = {"compare.toml": "0010", "notes.toml": "0010"}


def bring_up_to_date(folder: Path, database: Database, actor: Actor) -> None:
    with database.reading() as tx:
        if usable_revision(tx) == latest_revision():
            return

    from filelock import FileLock

    (folder / BACKUPS_FOLDER).mkdir(mode=0o700, exist_ok=True)
    # A large backup takes longer than other processes would wait for the database's own lock.
    with FileLock(folder / BACKUPS_FOLDER / ".lock"):
        with database.writing() as tx:
            if (revision := usable_revision(tx)) == latest_revision():
                return  # Another process came first.
            _upgrade(tx, folder, str(revision), actor)
        _tell("Upgraded. Restart any Goldsift that was already running on this workspace.")
        if str(revision) <= _LAST_WITH_ENGLISH_REDACTION:
            _tell(
                "This version finds more personal data, above all in other languages than English. "
                "Stored text is unchanged. To redact it anew, run `goldsift redaction again`."
            )


def _upgrade(tx: Transaction, folder: Path, revision: str, actor: Actor) -> None:
    """Back up and migrate under one write lock, so that the backup lacks nothing."""
    from curation.workspace.backups.creation import new_backup

    file, now = folder / BACKUPS_FOLDER / upgrade_backup_name(revision), datetime.now(UTC)
    change = f"{revision} to {latest_revision()}"
    _tell(f"Upgrading this workspace from revision {change}, after a backup to {file}.")
    try:
        with new_backup(folder, file) as backup:
            backup.copy_files()
            backup.copy_records(tx, now)
    except GoldsiftError as error:
        raise Unavailable(
            f"The workspace was not upgraded, as its backup failed. {error}", hint=error.hint
        ) from None
    add_starters(folder, revision)
    migrate(tx)
    publish_record(folder, tx)  # For the backups that an earlier version made.
    add_event(tx, "workspace.upgraded", "", change, by=actor, at=now)


def add_starters(folder: Path, revision: str) -> None:
    """Give a workspace the starter rubrics that its revision came without."""
    rubrics = folder / "rubrics"
    own = {each.name.casefold() for each in rubrics.glob("*")}
    for name, since in _STARTERS_SINCE.items():
        # If the folder cannot be written, the Rubrics screen offers the missing ones.
        with suppress(GoldsiftError):
            if revision < since and name not in own:
                write_whole(rubrics / name, (STARTER_RUBRICS / name).read_bytes())


def _tell(news: str) -> None:
    print(news, file=sys.stderr)
