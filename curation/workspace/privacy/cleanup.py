"""Clears removed text out of the workspace's files."""

import sys

from curation.disk import sweep_drafts
from curation.workspace.core.context import Context
from curation.workspace.core.folder_files import BACKUPS_FOLDER, automatic_backups
from curation.workspace.privacy.removal_record import publish_record


def purge_deleted(context: Context) -> bool:
    """Purge removed text from the workspace's files. Return False if a reader prevents it."""
    with context.database.writing() as tx:
        publish_record(context.folder, tx)
    for folder in (context.folder, context.folder / BACKUPS_FOLDER):
        sweep_drafts(folder)  # What a backup left when it was killed.
    for file in automatic_backups(context.folder):
        file.unlink(missing_ok=True)
        print(f"Deleted {file}, since it may hold the removed text.", file=sys.stderr)
    return context.database.purge_deleted()
