"""What a backup says about itself. docs/backups.md describes the file."""

from pathlib import Path
from typing import Final, Literal

from pydantic import AwareDatetime, Field

from curation.model.record import Record

FORMAT: Final = "goldsift-backup"
FORMAT_VERSION = 1

ColumnKind = Literal["integer", "real", "boolean", "time", "text", "json", "bytes"]


class SavedTable(Record):
    """`last_id` is the highest id ever given out, where the database numbers the rows."""

    columns: tuple[tuple[str, ColumnKind], ...]
    rows: int
    last_id: int | None = Field(ge=0)
    sha256: str


class BackupManifest(Record):
    """`workspace` is the same in every backup of one workspace. `files` maps paths to digests."""

    format: Literal["goldsift-backup"] = FORMAT
    format_version: int = FORMAT_VERSION
    goldsift_version: str
    revision: str
    workspace: str
    made_at: AwareDatetime
    tables: dict[str, SavedTable]
    files: dict[str, str]

    def report(self, file: Path, *, replaced: bool) -> "BackupReport":
        return BackupReport(
            file=file,
            made_at=self.made_at,
            revision=self.revision,
            conversations=self.tables["conversations"].rows,
            labels=self.tables["labels"].rows,
            releases=self.tables["releases"].rows,
            files=len(self.files),
            replaced=replaced,
        )


class BackupReport(Record):
    """`replaced` means an earlier backup in that file or, for a restore, an unused workspace."""

    file: Path
    made_at: AwareDatetime
    revision: str
    conversations: int
    labels: int
    releases: int
    files: int
    replaced: bool
