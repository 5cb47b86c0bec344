"""Detects a file's kind and log format from its first records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, cast

from curation.errors import BadInput
from curation.logs.field_lists import fields_found
from curation.logs.files.kinds import FileKind, kind_of
from curation.logs.files.locations import InputFile
from curation.logs.files.records import FileEntry
from curation.logs.files.tables import ReportSheet, ignore_sheet, read_entries
from curation.logs.formats import chat, chat_exports, inspect_logs, transcript_files
from curation.logs.formats.conversion import MAPPED_FORMATS, drafts_of
from curation.logs.formats.log_format import LogEntries, LogFormat
from curation.logs.formats.registry import FORMATS, format_of
from curation.logs.normalize.columns import rows_of_columns, with_decimal_points
from curation.logs.normalize.messages import are_messages
from curation.logs.normalize.transcripts import UNKNOWN_SPEAKERS
from curation.logs.options import FILE_KINDS, ReadOptions
from curation.model.conversation import Rejection
from curation.model.left_out import LeftOutSheet

RECORDS_TRIED = 10_000

_WRAPPERS = (
    "data",
    "conversations",
    "records",
    "items",
    "rows",
    "results",
    "logs",
    "traces",
    "runs",
    "examples",
    "samples",
    "chats",
    "tasks",
    "spans",
    "events",
    "logEvents",
)


@dataclass(frozen=True)
class DetectedFile:
    """A file, and how to read it."""

    file: InputFile
    kind: FileKind
    format: str = "chat"
    # Whether the records are inside a list, as in {"data": [...]}.
    wrapped: bool = False
    sheets_left_out: tuple[LeftOutSheet, ...] = ()

    @property
    def log_format(self) -> LogFormat:
        return FORMATS[self.format]

    def entries(
        self, options: ReadOptions, on_left_out: ReportSheet = ignore_sheet
    ) -> Iterator[FileEntry | Rejection]:
        if self.kind == "zip":
            is_export = chat_exports.members_of_export(self.file)
            yield from (chat_exports if is_export else inspect_logs).archive_entries(self.file)
            return
        if self.kind == "text":
            yield from transcript_files.transcript_entries(self.file, options.encoding)
            return
        is_header = partial(_is_header, options)
        entries = read_entries(self.file, self.kind, is_header, options.encoding, on_left_out)
        if self.kind == "csv":
            entries = with_decimal_points(entries, options.decimal_mark)
        for entry in entries:
            if self.wrapped and isinstance(entry, FileEntry) and (inside := _inside(entry.value)):
                yield from entry.unwrapped(inside)
            else:
                yield entry


def _is_header(options: ReadOptions, cells: Sequence[str]) -> bool:
    if options.maps_text:
        return chat.holds_conversation(cells, options.paths)
    return format_of(dict.fromkeys(cells, "")) is not None


def _inside(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    if rows := rows_of_columns(value):
        return rows
    lists = (value.get(key) for key in _WRAPPERS) if isinstance(value, dict) else ()
    return next((each for each in lists if each and isinstance(each, list)), [])


def sources_of(files: Sequence[InputFile], options: ReadOptions) -> list[DetectedFile]:
    """Detect each file's format. Raises `BadInput` for a file that has no conversation in it."""
    sources = []
    for file in files:
        if source := _detect(file, options):
            sources.append(source)
        elif not file.may_be_empty or (file is files[-1] and not sources):
            raise BadInput(f"{file.name} has no conversation in it: it is empty, or only a header.")
    return sources


def read_together(sources: Sequence[DetectedFile]) -> list[list[DetectedFile]]:
    """Group the files whose records are joined. A group takes the place of its first file."""
    groups: dict[object, list[DetectedFile]] = {}
    for index, source in enumerate(sources):
        groups.setdefault(source.log_format.join or index, []).append(source)
    return list(groups.values())


def _detect(file: InputFile, options: ReadOptions) -> DetectedFile | None:
    source = DetectedFile(file, _kind(file, options))
    seen: list[FileEntry] = []
    fault: Rejection | None = None
    sheets: list[LeftOutSheet] = []
    for entry in islice(source.entries(options, sheets.append), RECORDS_TRIED):
        source = replace(source, sheets_left_out=tuple(sheets))
        if isinstance(entry, Rejection):
            fault = fault or entry
            continue
        found = None if rows_of_columns(entry.value) else format_for(entry, options)
        if isinstance(found, LogFormat):
            return replace(source, format=found.name)
        for inner in _inside(entry.value)[:100]:
            if isinstance(within := format_for(entry.holding(inner), options), LogFormat):
                return replace(source, format=within.name, wrapped=True)
        fault = fault or found
        seen += [entry] if len(seen) < 20 else []
    if seen or fault:
        raise _no_conversation(source, seen, fault)
    return None


def _kind(file: InputFile, options: ReadOptions) -> FileKind:
    if options.format in FILE_KINDS and options.format not in ("xlsx", "parquet"):
        return cast(FileKind, options.format.replace("tsv", "csv"))
    kind = kind_of(file, options.encoding)
    is_text = kind == "csv" and transcript_files.is_transcript_file(file, options.encoding)
    return "text" if is_text else kind


def format_for(entry: FileEntry, options: ReadOptions) -> LogFormat | Rejection | None:
    """Return the record's format, or why it cannot be read in it, or None if it has no format."""
    if not isinstance(entry.value, dict) and not are_messages(entry.value):
        return None
    record = chat.as_record(entry.value)
    chosen = FORMATS.get(options.format or "") or format_of(record)
    if options.maps_text and (chosen is None or chosen.name not in MAPPED_FORMATS):
        chosen = chat.FORMAT
    if chosen is None or chosen.name not in MAPPED_FORMATS:
        return None if _is_wrapper(record, chosen) else chosen
    if chosen is chat.FORMAT and not chat.holds_conversation(tuple(record), options.paths):
        return None
    found = next(drafts_of(LogEntries(lambda: [entry], options.paths), chosen))
    if isinstance(found, Rejection):
        return found
    return chosen if found.messages else entry.rejected("it has no messages")


def _is_wrapper(record: dict[str, Any], named: LogFormat | None) -> bool:
    """Whether the format that the user named is that of the records inside this one."""
    return bool(_inside(record)) and format_of(record) is not named


def _no_conversation(
    source: DetectedFile, seen: list[FileEntry], fault: Rejection | None
) -> BadInput:
    name = source.file.name
    cause = f" Line {fault.origin.line}: {fault.cause}." if fault else ""
    if not seen or UNKNOWN_SPEAKERS in cause:
        return BadInput(f"{name} has no conversation in it.{cause}")
    return BadInput(
        f"{name} has no conversation in it.{cause} {_fields_found(source, seen)} Say which "
        "field holds the messages, or which hold the question and the answer.",
        hint="Use --map messages=FIELD, or --map input=FIELD --map output=FIELD.",
    )


def _fields_found(source: DetectedFile, seen: Sequence[FileEntry]) -> str:
    records = [entry.value for entry in seen if entry.file == source.file.name]
    if len(records) == 1 and (inside := _inside(records[0])) and isinstance(inside[0], dict):
        records = inside[:20]
    return fields_found(records, is_table=source.kind in ("csv", "xlsx"))
