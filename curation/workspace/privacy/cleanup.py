"""Clears removed text out of the workspace's files."""

import sys

from curation.disk import sweep_drafts
from curation.workspace.core.context import Context
from curation.workspace.core.folder_files import BACKUPS_FOLDER, automatic_backups
from curation.workspace.privacy.removal_record import publish_record


def forget_deleted(context: Context) -> bool:
    """Rid the workspace's files of text that was removed. False if a reader is in the way."""
    with context.database.writing() as tx:
        publish_record(context.folder, tx)
    for folder in (context.folder, context.folder / BACKUPS_FOLDER):
        sweep_drafts(folder)  # What a backup left when it was killed.
    for file in automatic_backups(context.folder):
        file.unlink(missing_ok=True)
        print(f"Deleted {file}, since it may hold the removed text.", file=sys.stderr)
    return context.database.forget_deleted()
