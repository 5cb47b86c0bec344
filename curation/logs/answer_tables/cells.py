"""Reads the cells of an answers table, and writes the table that Goldsift exports."""

import json
import re
from collections.abc import Iterable
from typing import Any

from curation.logs.files.delimited import write_csv
from curation.logs.files.json_values import as_text, decoded
from curation.logs.files.records import Unreadable
from curation.logs.formats.label_studio import answer_in
from curation.model.rubric_answers import RESERVED_ANSWERS, AnswerRow, answer_key

REQUIRED_COLUMNS = ("item_id", "rater", "question", "answer")
OPTIONAL_COLUMNS = ("note", "categories", "blind", "question_digest", "scope", "reason")
FIELDS = (*REQUIRED_COLUMNS, *OPTIONAL_COLUMNS, "output")

_BLIND = dict.fromkeys(("", "true", "yes", "y", "t", "1", "wahr", "vrai", "verdadero"), True)
_BLIND |= dict.fromkeys(("false", "no", "n", "f", "0", "falsch", "faux", "falso"), False)
# 1,234 is left as it is, because its comma may separate thousands.
_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))")
# As NumPy saves every number.
_WITH_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE][+-]0\d")


def unwrapped(value: Any) -> Any:
    """Take an answer out of `[{"rating": 4}]`, as Label Studio's CSV and JSON-MIN write it."""
    inner = decoded(value)
    return answer_in(inner[0] if isinstance(inner, list) and len(inner) == 1 else inner) or value


def read_answer(value: object) -> str:
    if isinstance(value, dict | list):
        raise Unreadable("the answer is a list or an object. Give each answer a row of its own")
    text = as_text(value).strip()
    if (key := answer_key(text)) in RESERVED_ANSWERS:
        return key
    if _WITH_EXPONENT.fullmatch(text):
        return repr(float(text))
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text


def read_categories(value: object) -> tuple[str, ...]:
    if not value:
        return ()
    listed = decoded(value)
    names = listed if isinstance(listed, list) else re.split(r"[;|\n]", as_text(value))
    return tuple(dict.fromkeys(name for each in names if (name := as_text(each).strip())))


def read_blind(value: object) -> bool:
    blind = value is None or _BLIND.get(answer_key(as_text(value)))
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
    return joined if read_categories(joined) == value else json.dumps(value, ensure_ascii=False)
