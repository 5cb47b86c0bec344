"""Runs a format over a file's entries to get drafts of conversations, and applies `--map`."""

from collections.abc import Callable, Iterator
from typing import Any

from curation.logs.files.field_names import MISSING, follow, key_for, steps_of
from curation.logs.files.records import FileEntry
from curation.logs.formats import argilla, chat, label_studio
from curation.logs.formats.log_format import (
    BAD_RECORD,
    Drafts,
    LogEntries,
    LogFormat,
    Paths,
    rejection_for,
)
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.normalize.payloads import read_documents
from curation.model.conversation import Rejection

# These formats follow the paths of `--map` themselves, including those to the messages.
MAPPED_FORMATS: dict[str, Callable[[dict[str, Any], Paths], ConversationDraft]] = {
    chat.FORMAT.name: chat.convert,
    label_studio.FORMAT.name: label_studio.convert,
    argilla.FORMAT.name: argilla.convert,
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
            record = entry.value
            draft = convert(record if type(record) is dict else chat.as_record(record), paths)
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
            yield from entry.unwrapped(inside, numbered=len(inside) > 1)
            if not inside:
                records.on_skipped([entry])


def remapped(draft: ConversationDraft, record: Any, paths: Paths) -> ConversationDraft:
    """Apply `--map` to a draft. A path leads into the record, or else into the draft's metadata."""
    for name, path in paths:
        steps = steps_of(path)
        key, value = mapped_value(draft, record, steps)
        if value is not MISSING and name != "assistant":
            setattr(draft, name, read_documents(value) if name == "documents" else value)
            # A mapped value must not also stay in the metadata, under any name.
            draft.metadata = {
                k: each
                for k, each in draft.metadata.items()
                if each != value or k not in (key, steps[-1])
            }
    return draft


def mapped_value(
    draft: ConversationDraft, record: Any, steps: tuple[str, ...]
) -> tuple[str | None, Any]:
    """Return the metadata key at which the path begins, if any, and the value or MISSING."""
    value = follow(record, steps)
    key, rest = key_for(draft.metadata, steps[1:] if steps[0] == "metadata" else steps)
    if key is not None and value is MISSING:
        value = follow(draft.metadata[key], rest)
    return key, value
