"""The record of what was erased or removed, kept as a file beside the backups.

A backup cannot know what was erased after it was made, so a restore reads this file as well.
It holds keyed hashes, counts and the backup folders, and no text of a conversation.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from curation.disk import write_whole
from curation.errors import BadInput, GoldsiftError
from curation.model.backup import BackupManifest, RemovalRecord
from curation.model.digests import keyed_digest
from curation.store.db.schema import Transaction
from curation.store.db.secret_key import read_secret_key
from curation.store.privacy.case_erasure import all_erased_origins
from curation.store.privacy.erasure import all_erasures
from curation.store.privacy.erasure_blocklist import read_blocklist
from curation.store.privacy.removed_values import all_removed_values
from curation.workspace.core.database_identity import workspace_id
from curation.workspace.core.folder_files import BACKUPS_FOLDER
from curation.workspace.privacy.unrecorded_marks import gaps_left

FOLDERS_FILE = "backup-folders.txt"


def record_name(workspace: str) -> str:
    """Name the record's file by its workspace, since several may share a backup folder."""
    return f"goldsift-removals-{workspace[:12]}.json"


def erased_id_hash(key: bytes, conversation_id: str) -> str:
    return keyed_digest(key, "erased id", conversation_id)


def stored_record(tx: Transaction) -> RemovalRecord:
    key, unnumbered = read_secret_key(tx), {"id": 0, "finished": True}
    return RemovalRecord(
        workspace=workspace_id(key),
        erasures=frozenset(each.model_copy(update=unnumbered) for each in all_erasures(tx)),
        erased=frozenset(erased_id_hash(key, each) for each in all_erased_origins(tx)),
        refused=read_blocklist(tx),
        values=frozenset(all_removed_values(tx)),
        gaps=frozenset(gaps_left(key, tx)),
    )


def publish_record(folder: Path, tx: Transaction, *, even_empty: bool = False) -> None:
    """Update the record in `backups/` and in every other folder that holds backups.

    Call it under the write lock, so that an older record never replaces a newer one.
    """
    places = _noted_folders(folder)
    names = frozenset(str(each).encode(errors="replace").decode() for each in places)
    record = stored_record(tx).model_copy(update={"folders": names})
    if not record.is_empty:
        write_record(_backups_folder(folder), record)
    for place in places if even_empty or not record.is_empty else ():
        try:
            if not place.is_dir():
                raise BadInput("The folder is not there.")
            write_record(place, record)
        except GoldsiftError as error:
            hint = (
                "Run `goldsift erasures --finish` once it can be written or, if no backup is "
                f"kept there, take its line out of {BACKUPS_FOLDER}/{FOLDERS_FILE}."
            )
            said = f"The record of erasures was not updated beside the backups in {place}."
            print(said, error, hint, file=sys.stderr)


def write_record(place: Path, record: RemovalRecord) -> None:
    """Merge the record into the file, which another restored copy may have written."""
    file = place / record_name(record.workspace)
    earlier = None
    with suppress(BadInput):
        earlier = _read(file, record.workspace)
    if (whole := record.joined(earlier) if earlier else record) != earlier:
        write_whole(file, whole.model_dump_json().encode())


def note_backup_folder(folder: Path, place: Path) -> None:
    if place not in (noted := _noted_folders(folder)) and place != folder / BACKUPS_FOLDER:
        lines = b"".join(os.fsencode(each) + b"\n" for each in (*noted, place))
        write_whole(_backups_folder(folder) / FOLDERS_FILE, lines)


def find_record(
    backup: Path, manifest: BackupManifest, given: Iterable[Path]
) -> tuple[RemovalRecord, list[Path]]:
    """Read and merge every record within reach, and return the result with the files.

    Each of `given` is a record, or a folder or a workspace that has one.
    """
    name, files = record_name(manifest.workspace), []
    for path in given:
        if not (found := [path] if path.is_file() else _files_in(path, name)):
            raise BadInput(f"{path} is not this workspace's {name}, and does not hold it.")
        files += found
    places = [backup.resolve().parent, Path.cwd(), *map(Path, filter(None, [manifest.folder]))]
    files += (file for place in places for file in _files_in(place, name))
    record, read = RemovalRecord(workspace=manifest.workspace), set[Path]()
    while unread := {file.resolve() for file in files} - read:
        for file in sorted(unread):
            record = record.joined(_read(file, manifest.workspace))
        read |= unread
        files = [file for place in record.folders for file in _files_in(Path(place), name)]
    return record, sorted(read)


def _files_in(place: Path, name: str) -> list[Path]:
    return [each for each in (place / name, place / BACKUPS_FOLDER / name) if each.is_file()]


def _read(file: Path, workspace: str) -> RemovalRecord:
    with suppress(OSError, ValueError):
        content = file.read_text("utf-8-sig")
        if (record := RemovalRecord.model_validate_json(content)).workspace == workspace:
            return record
    raise BadInput(
        f"{file} cannot be read as this workspace's record of erasures, so nothing was restored. "
        "Replace it with a whole copy, such as the one in the workspace's backups folder.",
        hint="--ignore-removals restores without it, and brings erased text back.",
    )


def _backups_folder(folder: Path) -> Path:
    with suppress(OSError):  # The write that follows says what is wrong.
        (folder / BACKUPS_FOLDER).mkdir(mode=0o700, exist_ok=True)
    return folder / BACKUPS_FOLDER


def _noted_folders(folder: Path) -> list[Path]:
    file = folder / BACKUPS_FOLDER / FOLDERS_FILE
    lines = file.read_bytes().splitlines() if file.is_file() else []
    return [Path(os.fsdecode(line)) for line in lines if line.strip()]
