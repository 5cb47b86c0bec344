"""Finds the columns of answers that the user has named."""

from collections.abc import Iterator, Sequence

from curation.logs.answer_tables import column_names as names
from curation.logs.answer_tables.answer_columns import AnswerColumn
from curation.logs.answer_tables.choices import TableChoices
from curation.logs.answer_tables.columns import Column, UnclearLayout, column_named, names_of

# A column's rater or question, and the rest of its name.
_Found = dict[Column, tuple[str, str]]


def named_answers(columns: Sequence[Column], choices: TableChoices) -> list[AnswerColumn]:
    raters = _found(columns, choices.rater_columns)
    questions = _found(columns, choices.question_columns)
    if not raters:
        return [AnswerColumn(each, rest, name) for each, (name, rest) in questions.items()]
    if not questions:
        return [AnswerColumn(each, name, rest) for each, (name, rest) in raters.items()]
    if both := [each for each in raters if each in questions]:
        return [AnswerColumn(each, raters[each][0], questions[each][0]) for each in both]
    raise UnclearLayout("no column belongs to both a rater and a question that you named")


def required_column(columns: Sequence[Column], name: str) -> Column:
    if column := column_named(columns, name):
        return column
    raise UnclearLayout(f"there is no column '{name}'. The columns are {names_of(columns)}")


def _found(columns: Sequence[Column], given: Sequence[str]) -> _Found:
    found: _Found = {}
    for entry, renamed in _entries(columns, given):
        if (column := column_named(columns, entry)) or not (parts := _with_part(columns, entry)):
            column = column or required_column(columns, entry)
            found[column] = (renamed or column.name, "")
        else:
            found |= {each: (renamed or entry, rest) for each, rest in parts.items()}
    return found


def _entries(columns: Sequence[Column], given: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Split `a,b=c` into names and new names, unless a column has a comma or `=` in its name."""
    whole = {each.name for each in columns}
    for text in given:
        is_one = text in whole or text.rpartition("=")[0] in whole
        for entry in filter(None, map(str.strip, [text] if is_one else text.split(","))):
            name, _, renamed = entry.rpartition("=")
            yield (name.strip(), renamed.strip()) if name and entry not in whole else (entry, "")


def _with_part(columns: Sequence[Column], part: str) -> dict[Column, str]:
    """Find the columns whose names start or end with `part`, with the rest of each name."""
    wanted, found = names.telling_words(part), {}
    for column in columns if wanted else ():
        words, size = column.words, len(wanted)
        if wanted in (words[:size], words[-size:]) and column.may_hold_answers:
            rest = words[size:] if words[:size] == wanted else words[:-size]
            if not (names.is_note(rest) or names.is_derived(rest) or names.is_id(column.name)):
                found[column] = names.spelled(rest, column.name) if rest else ""
    return found
