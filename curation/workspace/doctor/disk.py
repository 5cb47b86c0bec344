"""Checks the permissions and the free space of the workspace's folder."""

import os
import shlex
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from curation.model.plurals import some_of
from curation.workspace.core.database_identity import DATABASE_FILE
from curation.workspace.core.folder_files import automatic_backups, own_files
from curation.workspace.doctor.findings import Finding, fault, warning
from curation.workspace.doctor.records import CannotCheck, Examined

_MEGABYTE = 1_000_000
_LEAST_ROOM = 20 * _MEGABYTE


def check_permissions(examined: Examined) -> Iterator[Finding]:
    """Check what the owner and others may do. A team may share a group, so that is not checked."""
    if os.name != "posix":
        raise CannotCheck
    folder = examined.folder
    quoted = shlex.quote(str(folder))
    shut_out = f"Run `chmod -R o-rwx {quoted}`."
    records = list(folder.glob(DATABASE_FILE))
    files = [folder / path for path in own_files(folder)]
    written = [folder, *records, *sorted({file.parent for file in files} - {folder})]
    unusable = [each for each in written if not _may(each, os.R_OK | os.W_OK)]
    if unusable := unusable + [each for each in files if not _may(each, os.R_OK)]:
        yield fault(
            f"This account may not read or write {_named(folder, unusable)}.",
            "Run Goldsift as the folder's owner, or take the folder over: "
            f"`sudo chown -R $(id -un) {quoted} && chmod -R u+rwX {quoted}`.",
        )
    if exposed := _open_to_all([*records, *automatic_backups(folder)], stat.S_IROTH):
        yield fault(
            f"The permissions of {_named(folder, exposed)} let every account read the "
            "conversations and the secret key.",
            shut_out,
        )
    if exposed := _open_to_all([*written, *files], stat.S_IWOTH):
        yield fault(
            f"The permissions of {_named(folder, exposed)} let every account make changes.",
            shut_out,
        )


def check_free_space(examined: Examined) -> Iterator[Finding]:
    """Check the folder's disk. A PostgreSQL server's disk is not checked."""
    free = shutil.disk_usage(examined.folder).free
    records = sum(each.stat().st_size for each in examined.folder.glob(f"{DATABASE_FILE}*"))
    # An erasure rewrites the database, by way of a scratch copy and the write-ahead log.
    wanted = _LEAST_ROOM + 2 * records
    left = f"The workspace's disk has {free // _MEGABYTE:,} MB free"
    mend = f"Make room there, so that at least {wanted // _MEGABYTE + 1:,} MB are free."
    if free < _LEAST_ROOM:
        yield fault(f"{left}, so labels may soon be refused.", mend)
    elif free < wanted:
        yield warning(f"{left}, which may not do for an erasure or an upgrade.", mend)


def _may(path: Path, access: int) -> bool:
    return os.access(path, access, effective_ids=True)


def _open_to_all(paths: list[Path], permission: int) -> list[Path]:
    """List the paths that everyone may use, even in a closed folder, since they may be moved."""
    return [each for each in paths if each.stat().st_mode & permission]


def _named(folder: Path, paths: list[Path]) -> str:
    return some_of([str(each if each == folder else each.relative_to(folder)) for each in paths], 3)
