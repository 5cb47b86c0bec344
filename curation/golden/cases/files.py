"""Our own fields in a file: JSON as engineers write it, or a stakeholder's spreadsheet."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from curation.errors import BadInput
from curation.golden.case import Case, SetRules
from curation.logs.files.field_names import plain_name
from curation.logs.files.json_values import decoded, parse_json
from curation.logs.files.locations import InputFile
from curation.logs.files.records import Unreadable
from curation.model.toml_text import parse_toml

_FIELDS = {plain_name(name): name for name in Case.model_fields}
_LISTS = ("tags", "categories", "fictional")
_KEYWORDS = ("status", "risk")
_OBJECTS = ("expect", "checks", "recording", "source", "metadata")
# Columns that a person without JSON can fill. Each line of a cell is one check.
_CHECK_COLUMNS = {plain_name(name): name for name in ("contains", "not_contains", "regex")}
# Thousands apart, or a decimal comma.
_LOCAL_NUMBER = re.compile(r"-?(?:[1-9]\d{0,2}(?:[.,'\s]\d{3})+(?:[.,]\d+)?|\d+,\d+)")
# As a number, it would lose its last zero. CSV does not say which cells are text, but a name may.
_ENDS_IN_ZERO = re.compile(r"\d+\.\d*0")
_NAMES_A_LABEL = re.compile(
    r"((?i:version|release|revision|firmware|section|clause|chapter|article)"
    r"|(?<![a-z])(?i:v|ver|id|code|sku|model|build|label|name|text|message))"
    r"[\W_]*(?i:no|nr|number)?[\W\d]*$"
)
_SPREADSHEET_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!")


class TextCell(str):
    """A cell that a workbook holds as text."""


def fields_of(
    record: dict[str, Any], where: str, in_sheet: bool, note: Callable[[str], None]
) -> dict[str, Any]:
    """A case's fields, from a JSON object or a sheet's row. `note` is told of a doubtful cell."""
    return _tidied(dict(_row_fields(record, where, note)) if in_sheet else record, where)


def read_rules(file: InputFile) -> SetRules:
    text = file.read_text()
    if not text.lstrip().startswith("{"):
        return SetRules.checked(parse_toml(text.encode(), where=file.name), where=file.name)
    try:
        return SetRules.checked(parse_json(text.encode()), where=file.name)
    except Unreadable as cause:
        raise BadInput(f"{file.name}: {cause}.") from None


def _tidied(record: dict[str, Any], where: str) -> dict[str, Any]:
    """Accept field names in any letter case, and drop fields that are null."""
    fields = {_FIELDS.get(plain_name(key), key): value for key, value in record.items()}
    if len(fields) < len(record):
        raise BadInput(f"{where}: a field is given twice, in two spellings. Remove one.")
    for name in _KEYWORDS:
        if isinstance(fields.get(name), str):
            fields[name] = fields[name].strip().lower()
    if fields.get("status") == "erased":
        raise BadInput(f"{where}: this is the tombstone of an erased case. Remove the line.")
    return {name: value for name, value in fields.items() if value is not None or name == "input"}


def _row_fields(
    row: dict[str, str], where: str, note: Callable[[str], None]
) -> Iterator[tuple[str, Any]]:
    """The fields of a spreadsheet row. A column such as `input.days` sets one nested field."""
    fields: dict[str, Any] = {}
    checks: list[Any] = []
    for column, given in row.items():
        head, dot, key = column.partition(".")
        name, cell = _FIELDS.get(plain_name(head), column), given.strip().replace("\r\n", "\n")
        if not cell:
            continue
        if kind := _CHECK_COLUMNS.get(plain_name(column)):
            lines = filter(None, map(str.strip, cell.split("\n")))
            checks += [{"type": kind, "value": value} for value in lines]
        elif dot and name in ("input", "expect", "metadata"):
            if not isinstance(fields.setdefault(name, {}), dict):
                raise BadInput(f"{where}: fill either {name} or the {name}.FIELD columns.")
            key = key.lower() if column.isupper() else key
            value = _typed_cell(cell, f"{where}, column {column}")
            if _ENDS_IN_ZERO.fullmatch(cell):
                if isinstance(given, TextCell) or _NAMES_A_LABEL.search(key):
                    value = cell
                else:
                    note(
                        f"In {column}, a cell such as 1.10 is read as the number 1.1. To keep it "
                        "as text, put quotation marks around it"
                    )
            fields[name][key.strip()] = value
        elif name not in Case.model_fields:
            raise BadInput(
                f"{where}: a case has no field {column}. Check its spelling, or call the column "
                f"metadata.{column} to keep it as a note."
            )
        elif name in fields:
            raise BadInput(f"{where}: {name} is given in two columns. Empty one.")
        else:
            fields[name] = _cell_value(name, cell, where)
    if checks and isinstance(fields.setdefault("checks", []), list):
        fields["checks"] += checks
    yield from fields.items()


def _cell_value(name: str, cell: str, where: str) -> Any:
    value = (
        decoded(cell) if name in (*_LISTS, *_OBJECTS, "input", "reference", "observed") else cell
    )
    if name in _LISTS and isinstance(value, str):
        return [each.strip() for each in re.split(r"[;,\n]", value) if each.strip()]
    if name in _OBJECTS and isinstance(value, str):
        raise BadInput(
            f"{where}: {name} is not valid JSON. Fix it, or use plain columns such as "
            "expect.decision, contains and not_contains."
        )
    return value


def refuse_spreadsheet_error(cell: str, where: str) -> None:
    if cell.startswith(_SPREADSHEET_ERRORS):
        raise BadInput(f"{where}: the cell holds a spreadsheet's error. Fix its formula.")


def _typed_cell(cell: str, where: str) -> Any:
    refuse_spreadsheet_error(cell, where)
    if _LOCAL_NUMBER.fullmatch(cell):
        raise BadInput(
            f"{where}: this number can be read in two ways. Write it plainly, such as 1200 or "
            "1.2, or put quotation marks around it to keep it as text."
        )
    value = typed_value(unicodedata.normalize("NFKC", cell) if cell.isdecimal() else cell)
    return (
        int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15
        else value
    )


def typed_value(cell: str) -> Any:
    """A cell as a JSON value: `70` is a number, `TRUE` a boolean, `007` and `"70"` text."""
    try:
        value = parse_json((cell.lower() if cell.lower() in ("true", "false") else cell).encode())
    except Unreadable:
        return cell
    return cell if value is None and cell != "null" else value  # The parser makes NaN null.
