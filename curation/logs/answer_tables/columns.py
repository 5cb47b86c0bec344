"""A table's columns, and what their cells say about them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from curation.errors import BadInput
from curation.logs.answer_tables.column_names import Words, telling_words
from curation.logs.files.field_names import keys_named, plain_name
from curation.logs.files.json_values import as_text
from curation.model.plurals import some_of
from curation.model.rubric_answers import (
    MAX_OPTIONS,
    YES_OR_NO,
    answer_key,
    is_doubt,
    is_placeholder,
    point_in,
    reserved_spelled,
    yes_or_no_among,
)

_LONGEST_OPTION = 80
_NUMBER = re.compile(r"-?\d*[.,]?\d+(e-\d+)?")


class UnclearLayout(BadInput):
    """A table's columns do not say where its answers are."""


@dataclass(eq=False, repr=False)
class Column:
    name: str
    cells: list[Any]

    @cached_property
    def words(self) -> Words:
        return telling_words(self.name)

    @cached_property
    def texts(self) -> list[str]:
        return [as_text(cell).strip() for cell in self.cells]

    @cached_property
    def values(self) -> set[str]:
        return set(self.texts) - {""}

    @property
    def is_unique(self) -> bool:
        return len(self.values) == sum(map(bool, self.texts))

    @cached_property
    def may_hold_answers(self) -> bool:
        is_nested = any(isinstance(cell, dict | list) for cell in self.cells)
        return not is_nested and not is_free_text(self.values)

    @cached_property
    def vocabulary(self) -> set[str]:
        """Its answers, where all ratings count as one, as do yes and no in any spelling."""
        keys = {answer_key(each) for each in self.values}
        keys = {x for x in keys if not (is_placeholder(x) or is_doubt(x) or reserved_spelled(x))}
        said = yes_or_no_among(keys).keys() | (keys if keys <= YES_OR_NO.keys() else set())
        numbers = {each for each in keys if _NUMBER.fullmatch(each) or point_in(each)}
        kinds = {"yes or no"} if said else set()
        return keys | kinds | {_size_of(point_in(each) or each) for each in numbers}

    def shares_answers_with(self, other: "Column") -> bool:
        return not self.vocabulary.isdisjoint(other.vocabulary)


def _size_of(number: str) -> str:
    return "a rating" if abs(float(number.replace(",", "."))) <= 10 else "a larger number"


def is_free_text(values: Collection[str]) -> bool:
    """Whether some distinct values are too long or too many to be a question's options."""
    worded = [each for each in values if not _NUMBER.fullmatch(each)]
    if 2 * sum(len(each) > _LONGEST_OPTION for each in worded) > len(worded):
        return True
    return len(worded) > MAX_OPTIONS and len(set(map(answer_key, worded))) > MAX_OPTIONS


def columns_of(records: Sequence[dict[str, Any]]) -> list[Column]:
    """Gather the columns. Two spellings of a key are one column, unless a record has both."""
    columns: list[Column] = []
    for name in dict.fromkeys(name for record in records for name in record):
        cells = [record.get(name) for record in records]
        twin = column_named(columns, name)
        pairs = list(zip(twin.cells, cells, strict=True)) if twin else []
        if twin and all(None in pair for pair in pairs):
            twin.cells = [new if old is None else old for old, new in pairs]
        else:
            columns.append(Column(name, cells))
    return columns


def column_named(columns: Sequence[Column], name: str) -> Column | None:
    by_name = {each.name: each for each in columns}
    spelled = keys_named(by_name, [plain_name(name)]) if plain_name(name) else ()
    return by_name.get(name.strip()) or (by_name[spelled[0]] if spelled else None)


def listed(names: Iterable[str]) -> str:
    """List names for a message. One that is as long as a text is cut short."""
    return some_of([f"'{x}'" if len(x) <= 60 else f"'{x[:30]}...'" for x in names], 20)


def names_of(columns: Iterable[Column]) -> str:
    return listed(each.name for each in columns)
