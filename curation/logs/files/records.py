"""One record of a file, before its format is known."""

from typing import Any

from msgspec import Struct

from curation.model.conversation import Origin, Rejection


class Unreadable(Exception):
    """Raised for a record that cannot be used. The message gives the cause and quotes no text."""


class FileEntry(Struct, frozen=True, gc=False):
    """A JSON value or a table's row, and its place in its file."""

    value: Any
    file: str
    line: int
    offset: int = 0
    # Its number among the records that share a line, from 1. It is 0 if the line has only one.
    item: int = 0

    def rejected(self, cause: object) -> Rejection:
        origin = Origin(file=self.file, line=self.line, position=self.offset)
        which = f"record {self.item}: " if self.item else ""
        rejection = Rejection(origin=origin, cause=f"{which}{cause}")
        rejection._logged = self.value
        return rejection

    def holding(self, value: object, item: int = 0) -> "FileEntry":
        """Make an entry for a value inside this one."""
        return FileEntry(value, self.file, self.line, self.offset, item or self.item)
