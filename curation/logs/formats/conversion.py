"""From the records of a format to drafts of conversations."""

from collections.abc import Callable, Iterator
from typing import Any

from curation.logs.files.records import FileEntry
from curation.logs.formats import chat, label_studio
from curation.logs.formats.log_format import (
    BAD_RECORD,
    Drafts,
    LogEntries,
    LogFormat,
    Paths,
    rejection_for,
)
from curation.logs.formats.mapping import remapped
from curation.logs.normalize.conversations import ConversationDraft
from curation.model.conversation import Rejection

# These follow every path of `--map` themselves, also to the messages.
MAPPED_FORMATS: dict[str, Callable[[dict[str, Any], Paths], ConversationDraft]] = {
    chat.FORMAT.name: chat.convert,
    label_studio.FORMAT.name: label_studio.convert,
}


def drafts_of(records: LogEntries, log_format: LogFormat) -> Drafts:
    if log_format.join:
        for found in log_format.join(records):
            if not isinstance(found, Rejection):
                remapped(found, found.entry.value, records.paths)
            yield found
        return
    convert, paths = MAPPED_FORMATS.get(log_format.name) or _remapping(log_format), records.paths
    for entry in _unpacked(records, log_format) if log_format.unpack else records.entries():
        if not isinstance(entry, FileEntry):
            yield entry
            continue
        try:
            draft = convert(chat.as_record(entry.value), paths)
        except BAD_RECORD as error:
            yield rejection_for(entry, error)
        else:
            draft.entry = entry
            yield draft


def _remapping(log_format: LogFormat) -> Callable[[dict[str, Any], Paths], ConversationDraft]:
    convert = log_format.convert
    assert convert
    return lambda record, paths: remapped(convert(record), record, paths)


def _unpacked(records: LogEntries, log_format: LogFormat) -> Iterator[FileEntry | Rejection]:
    assert log_format.unpack
    for entry in records.entries():
        if isinstance(entry, Rejection):
            yield entry
            continue
        try:
            inside = log_format.unpack(entry.value)
        except BAD_RECORD as error:
            yield rejection_for(entry, error)
        else:
            for item, record in enumerate(inside, 1):
                yield entry.holding(record, item if len(inside) > 1 else 0)
