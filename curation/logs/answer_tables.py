"""Reads and writes answers tables, which import and export labels and verdicts."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from curation.errors import BadInput
from curation.logs.files.delimited import write_csv
from curation.logs.files.field_names import plain_name
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.locations import InputFile
from curation.logs.files.records import Unreadable
from curation.logs.files.tables import read_records
from curation.logs.normalize.values import identifier
from curation.model.people import name_key
from curation.model.rubric_answers import RESERVED_ANSWERS, SKIPPED, AnswerRow, answer_key

REQUIRED_COLUMNS = ("item_id", "rater", "question", "answer")
OPTIONAL_COLUMNS = ("note", "categories", "blind", "question_digest", "scope", "reason")

_COLUMNS = {plain_name(name): name for name in (*REQUIRED_COLUMNS, *OPTIONAL_COLUMNS, "output")}
_NAMES, _NOBODY = ("rater", "question"), "(blank)"
_BLIND = dict.fromkeys(("", "true", "yes", "y", "t", "1", "wahr", "vrai", "verdadero"), True)
_BLIND |= dict.fromkeys(("false", "no", "n", "f", "0", "falsch", "faux", "falso"), False)
# 1,234 is left as it is, because its comma may separate thousands.
_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))")


def read_answers(
    file: InputFile, encoding: str | None = None, *, blanks: bool = False
) -> list[AnswerRow]:
    """Read every row that has an answer. With `blanks`, the other rows become skips.

    One bad row causes the whole file to be refused.
    """
    rows, empty = [], []
    for line, record in read_records(file, REQUIRED_COLUMNS, encoding):
        try:
            cells = _by_column(record)
            if answer := _answer(cells["answer"]):
                rows.append(_answer_row(cells, answer, line))
            elif blanks and as_text(cells["item_id"]).strip():
                unnamed = {key: _NOBODY for key in _NAMES if not as_text(cells[key]).strip()}
                empty.append(_answer_row(cells | unnamed, SKIPPED, line))
        except Unreadable as cause:
            raise BadInput(f"{file.name}, line {line}: {cause}.") from None
    if not rows:
        raise BadInput(
            f"{file.name} holds no answers. An answers table has a row for each answer, under the "
            f"columns {', '.join(REQUIRED_COLUMNS)}."
        )
    return [*rows, *_left_blank(empty, rows)] if empty else rows


def _left_blank(empty: Iterable[AnswerRow], rows: Sequence[AnswerRow]) -> Iterator[AnswerRow]:
    """Yield the blanks that have no answer. A missing rater or question is the first row's."""
    answered = {(row.item_id, name_key(row.rater), name_key(row.question)) for row in rows}
    for each in empty:
        names = {key: getattr(rows[0], key) for key in _NAMES if getattr(each, key) == _NOBODY}
        row = each.model_copy(update=names | {"blank": True})
        if (row.item_id, name_key(row.rater), name_key(row.question)) not in answered:
            yield row


def _by_column(record: dict[str, Any]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for key, value in record.items():
        column = _COLUMNS.get(plain_name(key))
        if column and cells.setdefault(column, value) != value:
            raise Unreadable(f"two columns are named {column}; keep one")
    if missing := [column for column in REQUIRED_COLUMNS if column not in cells]:
        raise Unreadable(
            f"there is no column {' or '.join(missing)}. An answers table has the columns "
            f"{', '.join(REQUIRED_COLUMNS)}"
        )
    return cells


def _answer_row(cells: dict[str, Any], answer: str, line: int) -> AnswerRow:
    output = cells.get("output")
    return AnswerRow(
        item_id=_required(cells, "item_id"),
        rater=_required(cells, "rater"),
        question=_required(cells, "question"),
        answer=answer,
        note=as_text(cells.get("note")),
        categories=_categories(cells.get("categories")),
        blind=_blind(cells.get("blind")),
        question_digest=as_text(cells.get("question_digest")).strip(),
        scope=as_text(cells.get("scope")).strip(),
        reason=as_text(cells.get("reason")),
        output=as_text(output) or None,
        line=line,
    )


def _required(cells: dict[str, Any], column: str) -> str:
    text = identifier(cells[column], column)
    if text is None:
        raise Unreadable(f"{column} is empty. Fill it in on every row")
    return text


def _answer(value: object) -> str:
    if isinstance(value, dict | list):
        raise Unreadable("the answer is a list or an object. Give each answer a row of its own")
    text = as_text(value).strip()
    if (key := answer_key(text)) in RESERVED_ANSWERS:
        return key
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text


def _categories(value: object) -> tuple[str, ...]:
    listed = decoded(value)
    names = listed if isinstance(listed, list) else re.split(r"[;|\n]", as_text(value))
    return tuple(dict.fromkeys(name for each in names if (name := as_text(each).strip())))


def _blind(value: object) -> bool:
    blind = _BLIND.get(answer_key(as_text(value)))
    if blind is None:
        raise Unreadable("blind should be true or false, or empty for true")
    return blind


def answers_csv(rows: Iterable[AnswerRow]) -> str:
    """Write a table that `read_answers` reads back to the same rows. It never holds `output`."""
    columns = (*REQUIRED_COLUMNS, *OPTIONAL_COLUMNS)
    return write_csv(columns, ([_cell(getattr(row, name)) for name in columns] for row in rows))


def _cell(value: str | bool | tuple[str, ...]) -> str:
    if not isinstance(value, tuple):
        return as_text(value)
    joined = "; ".join(value)
    return joined if _categories(joined) == value else json.dumps(value, ensure_ascii=False)
