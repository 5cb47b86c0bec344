"""From the records of a format to drafts of conversations."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from curation.logs.drafts import Draft, Found, LogFormat, Paths, Records, attempt
from curation.logs.entries import Entry
from curation.logs.formats import chat, label_studio
from curation.logs.mapping import remapped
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
    convert = partial(_convert, log_format, records.paths)
    for entry in _unpacked(records, log_format) if log_format.unpack else records.entries():
        yield attempt(entry, convert, entry.value) if isinstance(entry, Entry) else entry


def _convert(log_format: LogFormat, paths: Paths, value: Any) -> Draft:
    record = chat.as_record(value)
    if follows_paths := MAPPED_FORMATS.get(log_format.name):
        return follows_paths(record, paths)
    assert log_format.convert
    return remapped(log_format.convert(record), record, paths)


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
