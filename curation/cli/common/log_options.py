"""The options of every command that reads log files."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.common.output import warn
from curation.errors import BadInput
from curation.logs.options import FORMAT_NAMES, MAP_FIELDS, ReadOptions, parse_mapping

if TYPE_CHECKING:
    from curation.model.conversation import Rejection
    from curation.sampling.catalog.scan import Logs

WHICH = "Which conversations"
_PANEL = "Reading the files"
_FILES = "Log files, folders, globs or s3:// prefixes."

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help=_FILES)]
OptionalFiles = Annotated[list[str] | None, typer.Argument(metavar="[FILE...]", help=_FILES)]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help=f"Default: detected. One of {', '.join(FORMAT_NAMES)}.",
        rich_help_panel=_PANEL,
    ),
]
Mapping = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="FIELD=PATH",
        help=f"Where a field is. Repeat it for each of {', '.join(MAP_FIELDS)}.",
        rich_help_panel=_PANEL,
    ),
]
DateOrder = Annotated[
    str | None,
    typer.Option(metavar="dmy|mdy", help="How to read 01/02/2026.", rich_help_panel=_PANEL),
]
DecimalMark = Annotated[
    str | None,
    typer.Option(metavar="point|comma", help="How to read 1.200 in a CSV.", rich_help_panel=_PANEL),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Such as cp1252. Default: UTF-8.", rich_help_panel=_PANEL),
]
SourceName = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="The system that wrote the logs. Its ids become NAME:ID, apart from other systems'.",
        show_default=False,
        rich_help_panel=_PANEL,
    ),
]
Since = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="From a date or time, or such as 7d.", rich_help_panel=WHICH),
]
Until = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="To a time, or the end of a date.", rich_help_panel=WHICH),
]


def period_between(
    since: str | None, until: str | None, now: datetime, date_order: str | None
) -> dict[str, datetime]:
    from curation.sampling.catalog.filters import parse_moment

    return {
        bound: parse_moment(text, now, end=bound == "until", date_order=date_order)
        for bound, text in [("since", since), ("until", until)]
        if text is not None
    }


def read_options(
    log_format: str | None,
    mapping: list[str] | None,
    date_order: str | None,
    encoding: str | None,
    decimal_mark: str | None,
) -> ReadOptions:
    return ReadOptions(log_format, parse_mapping(mapping or ()), date_order, encoding, decimal_mark)


def named_logs(files: list[str], options: ReadOptions, source: str) -> "Logs":
    from curation.logs.files.locations import find_files
    from curation.sampling.catalog.scan import Logs

    return Logs(find_files(files), options, source)


def logs_if_named(files: list[str] | None, options: ReadOptions, source: str) -> "Logs | None":
    if not files and (options.format or options.mapping or options.encoding):
        raise BadInput("--format, --map and --encoding say how to read files, and none is named.")
    if not files and options.decimal_mark:
        raise BadInput("--decimal-mark says how to read files, and none is named.")
    return named_logs(files, options, source) if files else None


def warn_rejected(rejection: "Rejection") -> None:
    warn(f"Rejected {rejection}")
