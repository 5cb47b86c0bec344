"""Turns a file of any kind into rows, and takes them out of the object that may wrap them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from curation.errors import BadInput
from curation.golden.importers.columns import is_own_check, is_whole_case
from curation.golden.importers.drafts import Notes, Place, Row, name_of
from curation.golden.importers.sheet_cells import workbook_cell
from curation.golden.importers.yaml_files import parse_yaml
from curation.logs.files.json_values import parse_json
from curation.logs.files.kinds import kind_of
from curation.logs.files.locations import InputFile
from curation.logs.files.records import FileEntry, Unreadable, required_object
from curation.logs.files.tables import HeaderTest, Table, read_entries, read_tables
from curation.model.conversation import Rejection

MAX_CASES = 200_000

_UNNAMED = re.compile(r"column \d+|Unnamed: \d+")
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts")
# Our own export for BehavTest is a module, with its suite as plain JSON between these lines.
_SUITE = re.compile(r"^const suite = (\{$.*?^\});$", re.MULTILINE | re.DOTALL)


def rows_in(
    file: InputFile, is_header: HeaderTest, encoding: str | None, notes: Notes
) -> list[Row]:
    rows = list(islice(_rows(file, is_header, encoding, notes), MAX_CASES + 1))
    refuse_too_many(len(rows), file.name)
    return rows


def refuse_too_many(count: int, name: str) -> None:
    if count > MAX_CASES:
        raise BadInput(f"{name} has over {MAX_CASES:,} cases. Propose it in parts.")


def _rows(
    file: InputFile, is_header: HeaderTest, encoding: str | None, notes: Notes
) -> Iterator[Row]:
    if file.suffix in _CODE:
        yield Row(Place(file.name, "its suite"), _suite_in(file, encoding))
        return
    if file.suffix in (".yaml", ".yml"):
        document = parse_yaml(file.read_text(encoding), file.name)
        yield from numbered(document if isinstance(document, list) else [document], file.name)
        return
    if (kind := kind_of(file, encoding)) not in ("csv", "xlsx"):
        yield from map(_row, read_entries(file, kind, is_header, encoding))
        return
    tables = list(read_tables(file, is_header, encoding, workbook_cell))
    visible = [each for each in tables if not each.hidden]
    headed = [each for each in visible if each.expected]
    # Beside a sheet of our own cases, questions and answers are more likely its instructions.
    if any(map(is_whole_case, map(_columns_of, headed))):
        headed = [each for each in headed if any(map(is_own_check, _columns_of(each)))]
    read = headed or visible[:1]
    for table in tables:
        if any(table is each for each in read):
            yield from _sheet_rows(table, notes, is_one_of_several=len(read) > 1)
        else:
            cause = "is hidden" if table.hidden else "lacks the columns that are read"
            notes.add(f"The worksheet {name_of(table.sheet)} is left out, because it {cause}")


def _columns_of(table: Table) -> list[str]:
    return [name for entry in table.entries[:1] for name in _row(entry).values]


def _row(entry: FileEntry | Rejection) -> Row:
    entry = required_object(entry)
    within = f"record {entry.item}" if entry.item else f"line {entry.line}"
    return Row(Place(entry.file, within), entry.value)


def _sheet_rows(table: Table, notes: Notes, *, is_one_of_several: bool) -> Iterator[Row]:
    """The rows, without unnamed columns that are empty or only number the rows, as pandas does."""
    rows = list(map(_row, table.entries))
    first = table.entries[0] if rows else None
    if isinstance(first, FileEntry) and first.wrapper and any(first.wrapper.value.values()):
        notes.add("The rows above the header are left out")
    unnamed = [name for name in (rows[0].values if rows else ()) if _UNNAMED.fullmatch(name)]
    idle = [name for name in unnamed if _is_idle([row.values[name].strip() for row in rows])]
    sheet = f"worksheet {name_of(table.sheet)}, " * is_one_of_several
    for place, values, _ in rows:
        cells = {name: cell for name, cell in values.items() if name not in idle}
        yield Row(place._replace(within=sheet + place.within), cells, in_sheet=True)


def _is_idle(cells: list[str]) -> bool:
    return not any(cells) or cells == list(map(str, range(len(cells))))


def _suite_in(file: InputFile, encoding: str | None) -> dict[str, Any]:
    try:
        if found := _SUITE.search(file.read_text(encoding).replace("\r\n", "\n")):
            return dict(parse_json(found[1].encode()))
    except Unreadable:
        pass
    raise BadInput(f"{file.name} is code, which is never run. Save its cases as JSON or CSV.")


def numbered(records: list[Any], file: str, noun: str = "record") -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        place = Place(file, f"{noun} {number}")
        if not isinstance(record, dict):
            raise BadInput(f"{place}: it is not an object with named fields.")
        yield Row(place, record)


def unwrapped(whole: Row, is_case: HeaderTest, notes: Notes) -> list[Row]:
    """The cases in a file's only object: in a list, under their ids, or column by column."""
    values, file = whole.values, whole.place.file
    members = {key: _members(value) for key, value in values.items()}
    sizes = {len(each) for each in members.values()}
    if is_case(list(values)):
        is_by_column = len(values) > 1 and len(sizes) == 1 and _are_columns(values)
        if not is_by_column:
            return [whole]
        across = zip(*members.values(), strict=True)
        return list(numbered([dict(zip(values, row, strict=True)) for row in across], file))
    if all(isinstance(each, dict) and is_case(list(each)) for each in values.values()):
        return list(numbered([{"id": key} | each for key, each in values.items()], file))
    lists = {
        k: v for k, v in values.items() if isinstance(v, list) and v and isinstance(v[0], dict)
    }
    held = [key for key, each in lists.items() if is_case(list(each[0]))] or list(lists)[:1]
    if not held:
        return [whole]
    if others := [name_of(key) for key in values if key not in held]:
        notes.add(f"These fields beside the cases are left out: {', '.join(others)}")
    rows = [
        row
        for key in held
        for row in numbered(lists[key], file, "record" if len(held) == 1 else name_of(key))
    ]
    # pydantic-evals runs a dataset's evaluators on each of its cases.
    if shared := _members(values.get("evaluators")):
        for row in rows:
            row.values["evaluators"] = [*_members(row.values.get("evaluators")), *shared]
    return rows


def _members(column: Any) -> list[Any]:
    return (
        list(column.values() if isinstance(column, dict) else column) if _is_column(column) else []
    )


def _is_column(value: Any) -> bool:
    """A list, or an object by row number as pandas writes it."""
    return isinstance(value, list) or (isinstance(value, dict) and all(map(str.isdecimal, value)))


def _are_columns(values: dict[str, Any]) -> bool:
    """One case can have nothing but lists too: its messages, and its checks or targets."""
    firsts = [_members(each)[:1] for each in values.values()]
    return all(firsts) and not any(
        isinstance(first, dict) and first.keys() & {"role", "type"} for (first,) in firsts
    )
