"""One record of a file, before anyone knows what it means."""

from typing import Any

from msgspec import Struct

from curation.model.conversation import Origin, Rejection


class Unreadable(Exception):
    """One record cannot be used. The message gives the cause, and none of the record's text."""


class FileEntry(Struct, frozen=True, gc=False):
    """A JSON value or a table's row, and where it stands."""

    value: Any
    file: str
    line: int
    offset: int = 0
    # Counts from 1 among records that share a line. 0 where the line says it all.
    item: int = 0

    def rejected(self, cause: object) -> Rejection:
        origin = Origin(file=self.file, line=self.line, position=self.offset)
        which = f"record {self.item}: " if self.item else ""
        rejection = Rejection(origin=origin, cause=f"{which}{cause}")
        rejection._logged = self.value
        return rejection

    def holding(self, value: object, item: int = 0) -> "FileEntry":
        """An entry for something inside this one."""
        return FileEntry(value, self.file, self.line, self.offset, item or self.item)
