"""Upgrading an older workspace behind a backup, and deleting such backups when text is erased."""

import sys
from datetime import UTC, datetime
from pathlib import Path

from curation.disk import sweep_drafts
from curation.errors import GoldsiftError, Unavailable
from curation.model.people import Actor
from curation.store.database import Database
from curation.store.events import add_event
from curation.store.schema import Transaction
from curation.store.upgrade import latest_revision, migrate, usable_revision
from curation.workspace.backups.folder_files import BACKUPS_FOLDER
from curation.workspace.backups.removal_record import publish_record
from curation.workspace.context import Context

_LAST_WITH_ENGLISH_REDACTION = "0003"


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


def automatic_backups(folder: Path) -> list[Path]:
    return sorted((folder / BACKUPS_FOLDER).glob(_name("[0-9]" * 4)))


def forget_deleted(context: Context) -> bool:
    """Rid the workspace's files of text that was removed. False if a reader is in the way."""
    with context.database.writing() as tx:
        publish_record(context.folder, tx)
    for folder in (context.folder, context.folder / BACKUPS_FOLDER):
        sweep_drafts(folder)  # What a backup left when it was killed.
    for file in automatic_backups(context.folder):
        file.unlink(missing_ok=True)
        _tell(f"Deleted {file}, since it may hold the removed text.")
    return context.database.forget_deleted()


def _upgrade(tx: Transaction, folder: Path, revision: str, actor: Actor) -> None:
    """Under the write lock throughout, so that the backup lacks nothing that is migrated."""
    from curation.workspace.backups.writing import new_backup

    file, now = folder / BACKUPS_FOLDER / _name(revision), datetime.now(UTC)
    change = f"{revision} to {latest_revision()}"
    _tell(f"Upgrading this workspace from revision {change}, after a backup to {file}.")
    try:
        with new_backup(folder, file) as backup:
            backup.copy_files()
            backup.copy_records(tx, now)
    except GoldsiftError as error:
        raise Unavailable(
            f"The workspace was not upgraded, as its backup failed. {error}"
        ) from None
    migrate(tx)
    publish_record(folder, tx)  # For the backups that an earlier version made.
    add_event(tx, "workspace.upgraded", "", change, by=actor, at=now)


def _name(revision: str) -> str:
    return f"before-upgrade-from-{revision}.zip"


def _tell(news: str) -> None:
    print(news, file=sys.stderr)
