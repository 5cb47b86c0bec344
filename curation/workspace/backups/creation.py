"""Backing up: one snapshot of the records, and the folder's files as they were at that moment."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

from curation.disk import appearing_whole, write_whole
from curation.errors import BadInput, Conflict, GoldsiftError, Unavailable
from curation.model.backup import BackupManifest, BackupReport, SavedTable
from curation.model.progress import ReportProgress, unreported
from curation.store.db import table_copies
from curation.store.db.integrity import broken_links, missing_parts
from curation.store.db.schema import Transaction
from curation.store.db.secret_key import read_secret_key
from curation.store.db.upgrades import tables_at, usable_revision
from curation.workspace.backups.archive import (
    CHUNK,
    ArchiveWriter,
    file_member,
    open_archive,
    table_member,
)
from curation.workspace.backups.preconditions import RESTORING_MARKER
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs
from curation.workspace.core.database_identity import DATABASE_FILE, TIE_FILE, workspace_id
from curation.workspace.core.folder_files import BACKUPS_FOLDER, Stamp, is_own, own_files, stamp_of
from curation.workspace.privacy import removal_record

# A session that was ended, or a lock-out that was lifted, must not come back with a backup.
_NEVER_SAVED = frozenset({"sessions", "attempts"})


@needs("admin")
def back_up(context: Context, file: Path, progress: ReportProgress = unreported) -> BackupReport:
    """Write a backup without blocking anyone. It overwrites only a backup of this workspace."""
    file = Path(os.path.realpath(file))
    replaced = _holds_earlier_backup(context, file)
    with new_backup(context.folder, file) as backup, ExitStack() as stack:
        backup.copy_files()
        # Releases, erasures and samples hold this lock, so files and records agree under it.
        with context.database.writing():
            backup.copy_files()
            snapshot = stack.enter_context(context.database.reading())
            read_secret_key(snapshot)  # A snapshot begins with its first read.
        manifest = backup.copy_records(snapshot, context.now(), progress)
    # A workspace whose own disk is full is the one that most needs its backup.
    with suppress(GoldsiftError):
        removal_record.note_backup_folder(context.folder, file.parent)
    with context.database.writing() as tx:
        removal_record.write_record(file.parent, removal_record.stored_record(tx))
        with suppress(GoldsiftError):
            removal_record.publish_record(context.folder, tx, even_empty=True)
    with suppress(Unavailable), context.database.writing() as tx:
        record_event(context, tx, "workspace.backed_up")
    beside = (file.with_name(removal_record.record_name(manifest.workspace)),)
    return manifest.report(file, replaced=replaced).model_copy(update={"removal_records": beside})


class NewBackup:
    """A backup that is being written. Copy the files first, and then the records."""

    def __init__(self, folder: Path, archive: ArchiveWriter) -> None:
        self._folder = folder
        self._archive = archive
        self._digests: dict[str, str] = {}
        self._stamps: dict[str, Stamp] = {}

    def copy_files(self) -> None:
        """Copy the files. A second call copies only new ones, unless a file has changed."""
        if not all(self._is_unchanged(path) for path in self._stamps):
            self._archive.start_again()
            self._digests, self._stamps = {}, {}
        for path in own_files(self._folder):
            if path not in self._digests:
                self._copy_file(path)

    def copy_records(
        self, tx: Transaction, at: datetime, progress: ReportProgress = unreported
    ) -> BackupManifest:
        revision = usable_revision(tx)
        if not revision or missing_parts(tx, revision) or broken_links(tx, revision):
            raise Conflict(
                "The database is damaged, so a backup of it could not be restored. "
                "`goldsift doctor` says how to fix it."
            )
        tables, saved = tables_at(revision), {}
        for done, table in enumerate(tables):
            progress("Backing up", done, len(tables))
            saved[table.name] = self._copy_table(tx, table)
        manifest = BackupManifest(
            goldsift_version=version("goldsift"),
            revision=revision,
            workspace=workspace_id(read_secret_key(tx)),
            made_at=at,
            tables=saved,
            files=self._digests,
            folder=str(self._folder).encode(errors="replace").decode(),
        )
        self._archive.add_manifest(manifest)
        return manifest

    def _is_unchanged(self, path: str) -> bool:
        file = self._folder / path
        return file.exists() and stamp_of(file.stat()) == self._stamps[path]

    def _copy_file(self, path: str) -> None:
        try:
            stream = (self._folder / path).open("rb")
        except FileNotFoundError:
            return  # A sample that failed has deleted its file.
        except OSError as error:
            raise Unavailable(f"{path} cannot be read: {error.strerror}.") from None
        with stream:
            self._stamps[path] = stamp_of(os.fstat(stream.fileno()))
            chunks = iter(partial(stream.read, CHUNK), b"")
            self._digests[path] = self._archive.add(file_member(path), chunks)

    def _copy_table(self, tx: Transaction, table: table_copies.Table) -> SavedTable:
        is_saved = table.name not in _NEVER_SAVED
        rows = table_copies.rows_of(tx, table) if is_saved else ()
        lines = (f"{json.dumps(row, ensure_ascii=False)}\n".encode() for row in rows)
        return SavedTable(
            columns=table_copies.column_kinds(table),
            rows=table_copies.count_rows(tx, table) if is_saved else 0,
            last_id=table_copies.last_id(tx, table),
            sha256=self._archive.add(table_member(table.name), lines),
        )


@contextmanager
def new_backup(folder: Path, file: Path) -> Iterator[NewBackup]:
    # The folder's own .gitignore may be the user's, or an older version's.
    ignored = folder / BACKUPS_FOLDER / ".gitignore"
    if file.is_relative_to(ignored.parent) and not ignored.exists():
        write_whole(ignored, b"*\n")
    with appearing_whole(file) as draft:
        draft.touch(mode=0o600)
        with draft.open("wb") as stream, closing(ArchiveWriter(stream)) as archive:
            yield NewBackup(folder, archive)


def _holds_earlier_backup(context: Context, file: Path) -> bool:
    if file.is_relative_to(context.folder):
        path = file.relative_to(context.folder).as_posix()
        if is_own(path) or path.startswith((DATABASE_FILE, TIE_FILE, RESTORING_MARKER)):
            raise BadInput(f"{path} is a name that the workspace uses. Choose another.")
    if file.exists() and not file.is_file():
        raise BadInput(f"{file} is not a file. Name the file to write, such as backup.zip.")
    if not file.exists() or file.stat().st_size == 0:
        return False
    with suppress(GoldsiftError), open_archive(file) as archive:
        if archive.manifest.workspace == workspace_id(context.key):
            return True
    raise Conflict(
        f"{file} already exists, and is no backup of this workspace. "
        "Choose another name, or delete it first."
    )
