"""Reads conversations from logs: all of them, a part at a time, or a few of them again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from curation.errors import BadInput
from curation.logs.accounting.account import Account
from curation.logs.accounting.kept_fields import keep_fields
from curation.logs.accounting.misreadings import check_reading
from curation.logs.files.json_files import lines_from
from curation.logs.files.json_values import storable
from curation.logs.files.locations import InputFile
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.format_detection import format_for, sources_of
from curation.logs.formats import chat
from curation.logs.formats.conversion import drafts_of
from curation.logs.formats.log_format import (
    Drafts,
    LogEntries,
    LogFormat,
    ReportSkipped,
    ignore_skipped,
)
from curation.logs.normalize.conversations import ConversationDraft, LightConversation, validated
from curation.logs.normalize.times import AmbiguousDate, date_order_shown_by
from curation.logs.options import ReadOptions
from curation.logs.parts import PART_SIZE, Part, parts_of
from curation.logs.path_check import check_paths
from curation.model.conversation import Origin, RawConversation, Rejection

Entries = Callable[[], Iterable[FileEntry | Rejection]]


def plan_parts(
    files: Sequence[InputFile], options: ReadOptions, part_size: int = PART_SIZE
) -> list[Part]:
    """Split the logs into parts that, read in order, give each conversation in file order."""
    sources = sources_of(files, options)
    check_paths(sources, options)
    return list(parts_of(sources, options, part_size))


def open_account(parts: Iterable[Part]) -> Account:
    """Begin the account of what reading these parts leaves out, with the worksheets."""
    sources = {source.file: source for part in parts for source in part.sources}
    return Account(sheet for source in sources.values() for sheet in source.sheets_left_out)


def read_part(part: Part, account: Account | None = None) -> Iterator[RawConversation | Rejection]:
    found = read_light(part, account)
    return (each.to_raw() if isinstance(each, LightConversation) else each for each in found)


def read_light(
    part: Part, account: Account | None = None
) -> Iterator[LightConversation | Rejection]:
    """Read a part without building pydantic records, for a pass that stores nothing.

    With an `account`, it counts there the text that is left out, which is several times slower.
    """
    if account:
        found = _results(partial(_entries, part), part, account.add_skipped)
        results = _accounted(found, account)
    else:
        results = _results(partial(_entries, part), part)
    is_whole = part.size == sum(file.size for file in part.files)
    return _at_least_one(results, part) if is_whole else results


def read_again(
    part: Part, origins: Iterable[Origin], account: Account | None = None
) -> Iterator[RawConversation]:
    """Read the conversations at these origins a second time, in file order."""
    lines = {origin.position: origin.line for origin in origins}
    entries = partial(_lines_at, part, dict(lines)) if part.lines else partial(_entries, part)
    results = _results(entries, part)
    while lines and (result := next(results, None)):
        if isinstance(result, LightConversation) and result.position in lines:
            del lines[result.position]
            if account:
                account.add(result.draft)
            yield result.to_raw()
    if lines:
        raise BadInput(f"{part.files[0].name} changed while it was being read. Try again.")


def read_record(record: object, options: ReadOptions, origin: Origin) -> RawConversation:
    """Read one conversation that came from no file, in any format that fits in one record."""
    try:
        entry = FileEntry(storable(record), origin.file, origin.line)
        log_format = format_for(entry, options)
        log_format = log_format if isinstance(log_format, LogFormat) else chat.FORMAT
        found = list(drafts_of(LogEntries(lambda: [entry], options.paths), log_format))
        if len(found) != 1:
            raise Unreadable(f"it holds {len(found)} conversations; send one at a time")
        if isinstance(found[0], Rejection):
            raise Unreadable(found[0].cause)
        keep_fields(found[0], options.kept_paths)
        light = validated(found[0], origin.position, options.date_order)
        check_reading(light, options)
        return light.to_raw()
    except Unreadable as cause:
        raise BadInput(f"The conversation cannot be read: {cause}.") from None
    except AmbiguousDate:
        raise BadInput("The conversation's date is ambiguous. Write it as 2026-01-05.") from None


def _entries(part: Part) -> Iterator[FileEntry | Rejection]:
    if lines := part.lines:
        with part.files[0].open() as stream:
            name = part.files[0].name
            stream.seek(lines.start)
            yield from lines_from(stream.readline, name, lines.start, lines.end, lines.first_line)
    else:
        for source in part.sources:
            yield from source.entries(part.options)


def _lines_at(part: Part, lines: dict[int, int]) -> Iterator[FileEntry | Rejection]:
    with part.files[0].open() as stream:
        for offset, line in sorted(lines.items()):
            stream.seek(offset)
            yield from lines_from(stream.readline, part.files[0].name, offset, offset + 1, line)


def _drafts(entries: Entries, part: Part, on_skipped: ReportSkipped = ignore_skipped) -> Drafts:
    records = LogEntries(entries, part.options.paths, on_skipped)
    return drafts_of(records, part.sources[0].log_format)


def _accounted(
    results: Iterator[LightConversation | Rejection], account: Account
) -> Iterator[LightConversation | Rejection]:
    for result in results:
        if isinstance(result, LightConversation):
            account.add(result.draft)
        yield result


def _results(
    entries: Entries, part: Part, on_skipped: ReportSkipped = ignore_skipped
) -> Iterator[LightConversation | Rejection]:
    options = part.options
    date_order, kept_paths, by_offset = options.date_order, options.kept_paths, bool(part.lines)
    date_orders: dict[str, str] = {}
    for ordinal, draft in enumerate(_drafts(entries, part, on_skipped)):
        # Asking whether it is a `Rejection` would go through pydantic's slow metaclass.
        if not isinstance(draft, ConversationDraft):
            yield draft
            continue
        entry = draft.entry
        position = entry.offset if by_offset else ordinal
        if kept_paths:
            keep_fields(draft, kept_paths)
        result: LightConversation | Rejection
        try:
            try:
                result = validated(draft, position, date_order)
            except AmbiguousDate:
                if entry.file not in date_orders:
                    date_orders[entry.file] = _date_order(part, entry)
                result = validated(draft, position, date_orders[entry.file])
            check_reading(result, options)
        except Unreadable as cause:
            result = entry.rejected(cause)
        yield result


def _date_order(part: Part, entry: FileEntry) -> str:
    """Find a date such as 25/01/2026, which shows the order of day and month in the file."""
    whole = Part(part.sources, part.options)
    for found in _drafts(partial(_entries, whole), whole):
        if isinstance(found, Rejection) or found.entry.file != entry.file:
            continue
        if order := date_order_shown_by(found.timestamp):
            return order
    raise BadInput(
        f"{entry.file}, line {entry.line}: its dates could have the day or the month first. "
        "Say which.",
        hint="Use --date-order dmy or --date-order mdy.",
    ) from None


def _at_least_one(
    results: Iterator[LightConversation | Rejection], part: Part
) -> Iterator[LightConversation | Rejection]:
    """Pass the results on, and raise `BadInput` at the end if none was a conversation."""
    fault, found_one = None, False
    for result in results:
        found_one = found_one or isinstance(result, LightConversation)
        fault = fault or (result if isinstance(result, Rejection) else None)
        yield result
    if not found_one:
        source = part.sources[0]
        cause = f" {fault}." if fault else ""
        raise BadInput(
            f"{source.file.name} has no conversation in it, read as {source.format}.{cause} "
            "If it is in another format, name that format or its fields.",
            hint="Use --format NAME, or --map input=FIELD --map output=FIELD.",
        )
