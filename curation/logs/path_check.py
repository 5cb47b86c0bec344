"""Checks the paths of `--map`. A mistyped one would silently leave its field empty."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from curation.errors import BadInput
from curation.logs.accounting.kept_fields import value_at
from curation.logs.field_lists import fields_found
from curation.logs.files.field_names import MISSING, steps_of
from curation.logs.files.records import FileEntry
from curation.logs.format_detection import RECORDS_TRIED, DetectedFile, read_together
from curation.logs.formats import argilla, chat, label_studio, turns
from curation.logs.formats.conversion import drafts_of, mapped_value
from curation.logs.formats.log_format import LogEntries
from curation.logs.normalize.conversations import ConversationDraft
from curation.logs.options import ASSISTANT, KEPT, ReadOptions

_RECORDS_LISTED = 20
_NOTHING_READ = ConversationDraft([])
# The key under which a labelling tool keeps an item's fields. A path may leave it out.
_LABELLING_TOOLS = {
    label_studio.FORMAT: ("data", label_studio.fields_of),
    argilla.FORMAT: ("fields", argilla.fields_of),
}


def check_paths(sources: Sequence[DetectedFile], options: ReadOptions) -> None:
    """Raise `BadInput` unless each path leads to a value in at least one record."""
    _check_kept_paths(sources, options)
    if options.maps_speakers and ASSISTANT in options.mapping:
        _check_assistant(sources, options)
    unseen = {name: steps_of(path) for name, path in options.paths if name != ASSISTANT}
    seen: list[dict[str, Any]] = []
    # The first records are nearly always enough, and joining whole files takes an extra pass.
    places = (
        place
        for most in (RECORDS_TRIED, None)
        for group in read_together(sources)
        for place in _places(group, options, most)
    )
    while unseen and (place := next(places, None)):
        draft, record = place
        if len(seen) < _RECORDS_LISTED and isinstance(record, dict):
            seen.append(record | draft.metadata)
        unseen = {
            name: steps
            for name, steps in unseen.items()
            if mapped_value(draft, record, steps)[1] is MISSING
        }
    if unseen and seen:
        raise _no_such_field(min(unseen), sources[0], options, seen)


def _drafts(sources: Sequence[DetectedFile], options: ReadOptions) -> Iterator[ConversationDraft]:
    return (
        draft
        for most in (RECORDS_TRIED, None)
        for group in read_together(sources)
        for draft in drafts_of(
            LogEntries(partial(_entries, group, options, most), options.paths), group[0].log_format
        )
        if isinstance(draft, ConversationDraft)
    )


def _check_assistant(sources: Sequence[DetectedFile], options: ReadOptions) -> None:
    """A mistyped name would make the user the speaker of every message."""
    turns = (turn for draft in _drafts(sources, options) for turn in draft.messages)
    if not any(turn["role"] == "assistant" for turn in turns):
        raise BadInput(
            f"No speaker in {sources[0].file.name} has the name that is given for the assistant.",
            hint="Correct --map assistant.",
        )


def _check_kept_paths(sources: Sequence[DetectedFile], options: ReadOptions) -> None:
    unseen, seen = dict(options.kept_paths), list[dict[str, Any]]()
    drafts = _drafts(sources, options)
    while unseen and (draft := next(drafts, None)):
        if len(seen) < _RECORDS_LISTED:
            seen.append(chat.as_record(draft.entry.value))
        unseen = {name: path for name, path in unseen.items() if value_at(draft, path) is MISSING}
    if unseen and seen:
        raise _no_such_field(KEPT + min(unseen), sources[0], options, seen)


def _no_such_field(
    name: str, source: DetectedFile, options: ReadOptions, seen: list[dict[str, Any]]
) -> BadInput:
    fields = fields_found(seen, is_table=source.kind in ("csv", "xlsx"))
    return BadInput(
        f"{name}={options.mapping[name]}: {source.file.name} has no such field. {fields}",
        hint=f"Correct --map {name}.",
    )


def _entries(
    group: Sequence[DetectedFile], options: ReadOptions, most: int | None
) -> Iterator[FileEntry]:
    found = (each for source in group for each in islice(source.entries(options), most))
    return (each for each in found if isinstance(each, FileEntry))


def _places(
    group: Sequence[DetectedFile], options: ReadOptions, most: int | None
) -> Iterator[tuple[ConversationDraft, Any]]:
    """Yield each draft and record in which this format would follow a path."""
    entries = partial(_entries, group, options, most)
    log_format = group[0].log_format
    if log_format in (chat.FORMAT, turns.FORMAT):
        yield from ((_NOTHING_READ, entry.value) for entry in entries())
    elif log_format in _LABELLING_TOOLS:
        key, fields_of = _LABELLING_TOOLS[log_format]
        records = (entry.value for entry in entries() if isinstance(entry.value, dict))
        yield from ((_NOTHING_READ, {key: fields} | fields) for fields in map(fields_of, records))
    else:
        drafts = drafts_of(LogEntries(entries), log_format)
        yield from (
            (each, each.entry.value) for each in drafts if isinstance(each, ConversationDraft)
        )
