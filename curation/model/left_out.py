"""What reading some logs left out, told without any of the text."""

from curation.model.plurals import counted
from curation.model.record import Record

_MOST_LISTED = 20


class LeftOutField(Record):
    """The texts of one field that reached neither a conversation nor its metadata.

    A text counts once for each conversation. In `field`, * is any member of a list, or a key that
    may be personal. `outside_conversations` marks text that was logged as part of none.
    """

    field: str
    texts: int
    characters: int
    outside_conversations: bool = False

    def __str__(self) -> str:
        size = f"{counted(self.texts, 'text')}, {counted(self.characters, 'character')}"
        return f"{self.field}: {size}" + ", outside any conversation" * self.outside_conversations


class LeftOutSheet(Record):
    """A worksheet that has rows and was not read. `number` is its place in the workbook, from 1."""

    file: str
    name: str
    number: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}: the worksheet '{self.name}' was left out, because {self.cause}."


class LeftOutText(Record):
    """The fields and worksheets that were left out. It is false if there are none."""

    fields: tuple[LeftOutField, ...] = ()
    sheets: tuple[LeftOutSheet, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.fields or self.sheets)

    @property
    def can_be_kept(self) -> bool:
        return not all(each.outside_conversations for each in self.fields)

    def field_lines(self, most: int = _MOST_LISTED) -> list[str]:
        more = len(self.fields) - most
        rest = [f"and {counted(more, 'more field')}"] if more > 0 else []
        return [*map(str, self.fields[:most]), *rest]
