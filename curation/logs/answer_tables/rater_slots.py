"""Reads `annotator_1, label_1, annotator_2, label_2`, where each row says who its raters were."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from curation.logs.answer_tables import column_names as names
from curation.logs.answer_tables.columns import Column, columns_of
from curation.logs.files.field_names import plain_name
from curation.logs.files.json_values import as_text

Records = list[tuple[int, dict[str, Any]]]
# One rater's columns, by the names that they have without the rater's number.
Slot = dict[str, str]

_ORDINALS = ("first", "second", "third", "fourth", "fifth")


def rater_slots(records: Records) -> list[Slot]:
    """Find two or more columns of raters' names, each with the columns that share its number."""
    headings = list(dict.fromkeys(name for _, record in records for name in record))
    numbered, plain = defaultdict[str, Slot](dict), Slot()
    for heading in headings:
        words = names.words_of(heading)
        number = next((x for x in words if names.is_numbering(x) or x in _ORDINALS), "")
        rest = tuple(each for each in words if each != number)
        if plain_name("".join(rest)) in names.RATER_NAMES and not names.is_machine(words):
            role = "rater"
        else:
            role = "_".join(x for x in rest if not (number and names.is_person((x,))))
        (numbered[number] if number and role else plain)[role] = heading
    slots = [each for each in numbered.values() if "rater" in each]
    if slots and "rater" in plain:
        # pandas numbers only the second of two columns that have one name.
        slots.insert(0, {role: plain.pop(role) for role in slots[0] if role in plain})
    if len(slots) < 2 or any(role in plain for slot in slots for role in slot):
        return []
    columns = {each.name: each for each in columns_of([record for _, record in records])}
    is_whole = all(name in columns for slot in slots for name in slot.values())
    return slots if is_whole and _hold_names(slots, columns) else []


def _hold_names(slots: list[Slot], columns: dict[str, Column]) -> bool:
    """Beside `comment_1` or `reply_1`, `rater_1` holds the answers themselves."""
    if not all(any(map(_is_answered, slot.keys() - {"rater"})) for slot in slots):
        return False
    raters = [columns[slot["rater"]] for slot in slots]
    rows = ([*filter(None, row)] for row in zip(*(each.texts for each in raters), strict=True))
    are_apart = all(len(set(row)) == len(row) for row in rows)
    kinds = set().union(*(each.vocabulary for each in raters))
    if "yes or no" in kinds and not all(x.isdecimal() for each in raters for x in each.values):
        return False
    # Raters often give the same answer, but one person is seldom both raters of an item.
    has_label = any(not names.telling_words(role) for role in slots[0])
    return are_apart or (has_label and kinds.isdisjoint({"a rating", "yes or no"}))


def _is_answered(role: str) -> bool:
    words = names.telling_words(role)
    return not (names.is_note(words) or names.is_about_the_item(words) or names.is_machine(words))


def row_for_each_rater(records: Records, slots: list[Slot]) -> Iterator[tuple[int, dict[str, Any]]]:
    taken = {name for slot in slots for name in slot.values()}
    for line, record in records:
        shared = {name: cell for name, cell in record.items() if name not in taken}
        for slot in slots:
            own = {role: record.get(name) for role, name in slot.items()}
            if any(as_text(cell).strip() for cell in own.values()):
                yield line, shared | own
