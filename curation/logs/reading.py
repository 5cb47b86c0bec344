"""Read conversations from logs: all of them, a part at a time, or a few of them again."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from curation.errors import BadInput
from curation.logs.drafts import Draft, Found, attempt, finished
from curation.logs.entries import Entry, Unreadable
from curation.logs.files import InputFile
from curation.logs.formats import chat
from curation.logs.json_files import lines_from
from curation.logs.json_values import storable
from curation.logs.options import ReadOptions
from curation.logs.parts import PART_SIZE, Part, parts_of
from curation.logs.sources import as_record, detect
from curation.logs.times import AmbiguousDate, date_order_shown_by
from curation.model.conversation import Origin, RawConversation, Rejection

__all__ = ["Part", "plan_parts", "read_again", "read_logs", "read_part", "read_record"]

Result = RawConversation | Rejection


def read_logs(files: Sequence[InputFile], options: ReadOptions) -> Iterator[Result]:
    """Every conversation in file order, or why it was left out."""
    for part in plan_parts(files, options):
        yield from read_part(part)


def plan_parts(
    files: Sequence[InputFile], options: ReadOptions, part_size: int = PART_SIZE
) -> list[Part]:
    """Units of work that, read in order, give exactly what `read_logs` gives."""
    return list(parts_of([detect(file, options) for file in files], options, part_size))


def read_part(part: Part) -> Iterator[Result]:
    return _results(_drafts(_entries(part), part), part)


def read_again(part: Part, origins: Iterable[Origin]) -> Iterator[RawConversation]:
    """The conversations that `read_part` gave with these lines and positions, in file order."""
    lines = {origin.position: origin.line for origin in origins}
    results = (
        _results(_drafts(_lines_at(part, lines), part), part) if part.lines else read_part(part)
    )
    while lines and (result := next(results, None)):
        if isinstance(result, RawConversation) and lines.pop(result.origin.position, None):
            yield result
    if lines:
        raise BadInput(f"{part.files[0].name} changed while it was being read. Try again.")


def read_record(record: object, options: ReadOptions, origin: Origin) -> RawConversation:
    """One conversation that did not come from a file."""
    entry = Entry(None, origin.file, origin.line)
    try:
        found = attempt(entry, partial(_convert, tuple(options.mapping.items())), storable(record))
        if isinstance(found, Rejection):
            raise Unreadable(found.cause)
        return finished(found[1], entry, origin.position, options.date_order)
    except Unreadable as cause:
        raise BadInput(f"The conversation cannot be read: {cause}.") from None
    except AmbiguousDate:
        raise BadInput("The conversation's date is ambiguous. Write it as 2026-01-05.") from None


def _entries(part: Part) -> Iterator[Entry | Rejection]:
    if lines := part.lines:
        with part.files[0].open() as stream:
            yield from lines_from(
                stream, part.files[0].name, lines.start, lines.end, lines.first_line
            )
    else:
        for source in part.sources:
            yield from source.entries(part.options)


def _lines_at(part: Part, lines: dict[int, int]) -> Iterator[Entry | Rejection]:
    with part.files[0].open() as stream:
        for offset, line in sorted(lines.items()):
            yield from lines_from(stream, part.files[0].name, offset, offset + 1, line)


def _drafts(entries: Iterable[Entry | Rejection], part: Part) -> Iterator[Found]:
    convert = partial(_convert, tuple(part.options.mapping.items()))
    for entry in entries:
        yield attempt(entry, convert, entry.value) if isinstance(entry, Entry) else entry


def _convert(paths: chat.Paths, value: Any) -> Draft:
    return chat.convert(as_record(value), paths)


def _results(drafts: Iterable[Found], part: Part) -> Iterator[Result]:
    date_order = part.options.date_order
    for ordinal, found in enumerate(drafts):
        if isinstance(found, Rejection):
            yield found
            continue
        entry, draft = found
        position = entry.offset if part.lines else ordinal
        try:
            try:
                yield finished(draft, entry, position, date_order)
            except AmbiguousDate:
                date_order = _date_order(part, entry)
                yield finished(draft, entry, position, date_order)
        except Unreadable as cause:
            yield entry.rejected(cause)


def _date_order(part: Part, entry: Entry) -> str:
    """One date such as 25/01/2026 settles how the whole file's dates are meant."""
    whole = Part(part.sources, part.options)
    for found in _drafts(_entries(whole), whole):
        if not isinstance(found, Rejection) and (order := date_order_shown_by(found[1].timestamp)):
            return order
    raise BadInput(
        f"{entry.file}, line {entry.line}: its dates could have the day or the month first. "
        "Say which with --date-order dmy or --date-order mdy."
    ) from None
