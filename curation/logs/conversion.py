"""From the records of a format to drafts of conversations."""

from collections.abc import Callable, Iterator
from typing import Any

from curation.logs.files.records import Entry, Unreadable
from curation.logs.formats import chat, label_studio
from curation.logs.normalize.drafts import (
    WRONG_SHAPE,
    Draft,
    Found,
    LogFormat,
    Paths,
    Records,
    attempt,
    rejection_for,
)
from curation.logs.normalize.mapping import remapped
from curation.model.conversation import Rejection

# These follow every path of `--map` themselves, also to the messages.
MAPPED_FORMATS: dict[str, Callable[[dict[str, Any], Paths], Draft]] = {
    chat.FORMAT.name: chat.convert,
    label_studio.FORMAT.name: label_studio.convert,
}


def drafts_of(records: Records, log_format: LogFormat) -> Iterator[Found]:
    if log_format.join:
        for found in log_format.join(records):
            if not isinstance(found, Rejection):
                remapped(found[1], found[0].value, records.paths)
            yield found
        return
    convert, paths = MAPPED_FORMATS.get(log_format.name) or _remapping(log_format), records.paths
    for entry in _unpacked(records, log_format) if log_format.unpack else records.entries():
        if not isinstance(entry, Entry):
            yield entry
            continue
        try:
            yield entry, convert(chat.as_record(entry.value), paths)
        except (Unreadable, *WRONG_SHAPE) as error:
            yield rejection_for(entry, error)


def _remapping(log_format: LogFormat) -> Callable[[dict[str, Any], Paths], Draft]:
    convert = log_format.convert
    assert convert
    return lambda record, paths: remapped(convert(record), record, paths)


def _unpacked(records: Records, log_format: LogFormat) -> Iterator[Entry | Rejection]:
    assert log_format.unpack
    for entry in records.entries():
        found = (
            attempt(entry, log_format.unpack, entry.value) if isinstance(entry, Entry) else entry
        )
        if isinstance(found, Rejection):
            yield found
        else:
            place, inside = found
            for item, record in enumerate(inside, 1):
                yield place.holding(record, item if len(inside) > 1 else 0)
