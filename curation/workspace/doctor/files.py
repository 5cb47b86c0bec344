"""Checks the folder: releases, the catalog, what a crash leaves, permissions and free space."""

import os
import shlex
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from curation.errors import GoldsiftError
from curation.golden.releases.files import version_folder
from curation.golden.releases.loader import verify_release
from curation.model.plurals import some_of
from curation.store.db import integrity
from curation.workspace.backups.preconditions import RESTORING_MARKER
from curation.workspace.core.database_identity import DATABASE_FILE
from curation.workspace.core.folder_files import automatic_backups, own_files
from curation.workspace.doctor.findings import Finding, fault, warning
from curation.workspace.doctor.records import CannotCheck, Examined
from curation.workspace.golden.releases import RELEASES_FOLDER

_DRAFTS = (
    "*.partial",
    *(f"{each}/*.partial" for each in ("rubrics", "judges", "catalog", "backups")),
    *(f"{RELEASES_FOLDER}/{each}/*.partial" for each in ("*", "*/*")),
    # Workspaces of version 0.1 may hold drafts with these names.
    "rubrics/*.saving",
    "judges/*.tmp",
    "goldsift.tmp",
)


def check_releases(examined: Examined) -> Iterator[Finding]:
    folder = examined.folder
    examined.skip_if_newer()
    found = {Path(each).parent for each in own_files(folder) if each.startswith(RELEASES_FOLDER)}
    digests = {}
    if examined.sound:
        with examined.reading() as tx:
            for name, version, digest in integrity.recorded_releases(tx):
                if digest:
                    digests[version_folder(Path(RELEASES_FOLDER, name), version)] = digest
    for place in (*digests, *sorted(found - digests.keys())):
        if problem := _problem_with(folder / place, digests.get(place)):
            yield fault(f"{place} {problem}", _copy_back(place.as_posix()))


def check_catalog(examined: Examined) -> Iterator[Finding]:
    present = [each for each in own_files(examined.folder) if each.startswith("catalog/")]
    for path in present:
        if not _is_readable(examined.folder / path):
            lost = "its traffic figures" if "traffic" in path else "the top-ups of its queue"
            yield fault(f"{path} is damaged.", f"{_copy_back(path)} Or delete it, and lose {lost}.")
    with examined.reading() as tx:
        needed = integrity.populations_in_use(tx)
    for name, queue in needed.items():
        if not (examined.folder / "catalog" / name).is_file():
            yield fault(
                f"catalog/{name} is missing, so the queue '{queue}' cannot be topped up.",
                f"{_copy_back(f'catalog/{name}')} "
                f"Or close the queue: `goldsift queue close {shlex.quote(queue)}`.",
            )


def check_interrupted_work(examined: Examined) -> Iterator[Finding]:
    folder = examined.folder
    if (folder / RESTORING_MARKER).exists():
        yield fault("A restore has not finished.", "Run the same `goldsift restore` again.")
    for draft in sorted(each for pattern in _DRAFTS for each in folder.glob(pattern)):
        yield warning(
            f"{draft.relative_to(folder)} is half written.",
            f"If no command is running, delete it: `rm -r {shlex.quote(str(draft))}`.",
        )
    with examined.reading() as tx:
        is_erasing, recorded = integrity.has_unfinished_erasure(tx), integrity.recorded_releases(tx)
    if is_erasing:
        yield fault("An erasure has yet to clear the files.", "Run `goldsift erasures --finish`.")
    # Only each set's last release matters, since an earlier unfinished number is never used.
    for name, digest in {name: digest for name, _, digest in recorded}.items():
        if digest is None:
            yield warning(
                f"The last release of '{name}' was begun and not finished.",
                f"Run `goldsift golden release {shlex.quote(name)}`.",
            )


def _problem_with(release: Path, digest: str | None) -> str | None:
    """Verify a release. `digest` is None if the database does not know it, as in a fresh clone."""
    if not any(release.glob("*")):
        return "is missing."
    try:
        found = verify_release(release)
    except GoldsiftError as error:
        return f"cannot be read. {error}"
    if found.problems or found.manifest is None:
        return f"does not verify. {found.problems[0]}"
    if digest not in (None, found.manifest.digest):
        return "is not the release that this workspace's database recorded."
    return None


def _is_readable(file: Path) -> bool:
    try:
        with pq.ParquetFile(file) as parquet:
            rows = sum(batch.num_rows for batch in parquet.iter_batches())
            return bool(rows == parquet.metadata.num_rows)
    except (pa.ArrowException, OSError):
        return False


def _copy_back(path: str) -> str:
    return (
        f"Copy it back from a backup made since the last erasure: that is a ZIP file, and has "
        f"it as files/{path}."
    )


_MEGABYTE = 1_000_000
_MIN_ROOM = 20 * _MEGABYTE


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
    wanted = _MIN_ROOM + 2 * records
    left = f"The workspace's disk has {free // _MEGABYTE:,} MB free"
    mend = f"Make room there, so that at least {wanted // _MEGABYTE + 1:,} MB are free."
    if free < _MIN_ROOM:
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
