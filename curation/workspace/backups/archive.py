"""A backup's file: a ZIP of a manifest, each table as JSON Lines, and the folder's files."""

import hashlib
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from curation.errors import BadInput, NotFound
from curation.model.backup import FORMAT, FORMAT_VERSION, BackupManifest
from curation.store.db.upgrades import known_revisions
from curation.workspace.core.folder_files import is_own

MANIFEST = "goldsift-backup.json"
CHUNK = 1 << 20
_LARGEST_MANIFEST = 64_000_000
_ZIP_START = b"PK\x03\x04"
# zipfile has no one error for a damaged file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)


def table_member(name: str) -> str:
    return f"tables/{name}.jsonl"


def file_member(path: str) -> str:
    return f"files/{path}"


class ArchiveWriter:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._zip = self._new_zip()

    def add(self, member: str, chunks: Iterable[bytes]) -> str:
        """Add a member, and return its digest."""
        digest = hashlib.sha256()
        with self._zip.open(member, "w", force_zip64=True) as packed:
            for chunk in chunks:
                digest.update(chunk)
                packed.write(chunk)
        return digest.hexdigest()

    def add_manifest(self, manifest: BackupManifest) -> None:
        self.add(MANIFEST, [manifest.model_dump_json(indent=2).encode()])

    def start_again(self) -> None:
        self._zip.close()
        self._stream.seek(0)
        self._stream.truncate()
        self._zip = self._new_zip()

    def close(self) -> None:
        self._zip.close()

    def _new_zip(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(self._stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


class Archive:
    """A backup whose manifest this version can read."""

    def __init__(self, file: Path, packed: zipfile.ZipFile) -> None:
        self.file = file
        self._zip = packed
        self.manifest = self._read_manifest()

    def verify(self) -> None:
        """Check that every member is in the manifest, has its digest and stays in the workspace."""
        tables, files = self.manifest.tables, self.manifest.files
        if not all(map(is_own, files)) or "goldsift.toml" not in files:
            raise self.damaged("its files are not those of a workspace")
        digests = {table_member(name): table.sha256 for name, table in tables.items()}
        digests |= {file_member(path): digest for path, digest in files.items()}
        members = [each.filename for each in self._zip.infolist() if not each.is_dir()]
        if sorted(members) != sorted([*digests, MANIFEST]):
            raise self.damaged("it does not hold just the files that its manifest lists")
        for member, digest in digests.items():
            if self._digest_of(member) != digest:
                raise self.damaged(f"{member} is not as it was written")

    def copy_file(self, path: str, target: IO[bytes]) -> None:
        with self._zip.open(file_member(path)) as source:
            shutil.copyfileobj(source, target)

    def rows(self, table: str) -> Iterator[list[Any]]:
        with self._zip.open(table_member(table)) as lines:
            yield from map(json.loads, lines)

    def damaged(self, cause: str) -> BadInput:
        return _damaged(self.file, cause)

    def _digest_of(self, member: str) -> str | None:
        digest = hashlib.sha256()
        try:
            with self._zip.open(member) as stream:
                while chunk := stream.read(CHUNK):
                    digest.update(chunk)
        except _DAMAGE:
            return None
        return digest.hexdigest()

    def _read_manifest(self) -> BackupManifest:
        try:
            with self._zip.open(MANIFEST) as stream:
                written = json.loads(stream.read(_LARGEST_MANIFEST))
        except KeyError:
            raise _foreign(self.file) from None
        except _DAMAGE:
            raise self.damaged("its manifest cannot be read") from None
        if not isinstance(written, dict) or written.get("format") != FORMAT:
            raise _foreign(self.file)
        version, revision = written.get("format_version"), written.get("revision")
        is_newer = isinstance(version, int) and version > FORMAT_VERSION
        if is_newer or (isinstance(revision, str) and revision not in known_revisions()):
            raise BadInput(f"A newer Goldsift wrote {self.file}. Upgrade Goldsift to restore it.")
        return BackupManifest.checked(written, where=f"The manifest of {self.file} is damaged")


@contextmanager
def open_archive(file: Path) -> Iterator[Archive]:
    if not file.is_file():
        raise NotFound(f"There is no file {file}. Name one that `goldsift backup` wrote.")
    with file.open("rb") as stream:
        starts_well = stream.read(len(_ZIP_START)) == _ZIP_START
        try:
            packed = zipfile.ZipFile(stream)
        except _DAMAGE:
            cause = "it is cut short, or was changed on its way here"
            raise (_damaged(file, cause) if starts_well else _foreign(file)) from None
        with packed:
            yield Archive(file, packed)


def _damaged(file: Path, cause: str) -> BadInput:
    return BadInput(f"{file} is damaged: {cause}. Copy it again, or use an earlier backup.")


def _foreign(file: Path) -> BadInput:
    return BadInput(
        f"{file} is not a Goldsift backup. Name the file as `goldsift backup` wrote it, "
        "taken out of any other archive."
    )
