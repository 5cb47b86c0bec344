"""Matches an output's tool calls with expected ones, whose arguments may hold placeholders.

A placeholder stands for any one value, the same throughout the case, and two placeholders stand
for two values. An agent that was given the redacted input passes the placeholders on, and then
each stands for itself.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from curation.checks.attempt import CannotCheck, at_path
from curation.checks.differences import differences
from curation.model.conversation import PLACEHOLDER
from curation.model.json_line import text_of
from curation.model.output import Call
from curation.model.value_parts import part_after

_MAX_TRIES = 20_000
_MAX_WORDS_IN_A_VALUE = 6
# The redactor knows these by a cue, so it may take one value for two kinds in two places.
_CONFUSABLE = {"PERSON", "USERNAME", "ID", "ACCOUNT", "CARD", "PHONE", "SECRET"}
_PUNCTUATED = {"EMAIL", "IP", "USERNAME", "SECRET"}


class Slot(NamedTuple):
    """A placeholder, and the part of its value that one place holds."""

    placeholder: str
    kind: str
    part: str


Bound = Mapping[Slot, str]
# Expected calls, and the calls among which each must find one of its own.
Demand = tuple[Sequence[Call], Sequence[Call]]


def is_prose(value: object) -> bool:
    """Whether an argument is free text, such as a summary, which no rerun would repeat."""
    return isinstance(value, str) and len(value.split()) > _MAX_WORDS_IN_A_VALUE


def resolved(wanted: Any, given: Any, bound: Bound) -> tuple[Any, Bound]:
    """`wanted` with the given values in place of each placeholder that may stand for them."""
    values = dict(bound)
    return _resolved(wanted, given, values, ""), values


def fitted(wanted: Call, given: Call, bound: Bound) -> Bound | None:
    """The placeholders' values if `given` has the wanted name and arguments, else None."""
    if wanted.name != given.name:
        return None
    arguments, values = resolved(wanted.arguments, given.arguments, bound)
    return None if arguments and any(differences(arguments, given.arguments)) else values


def meeting(demands: Sequence[Demand]) -> Bound | None:
    """Values for the placeholders with which all the demands are met, if there are any."""
    needs = [
        (call, [((number, place), each) for place, each in enumerate(given) if _fits(call, each)])
        for number, (wanted, given) in enumerate(demands)
        for call in wanted
    ]
    needs.sort(key=lambda need: len(need[1]))
    tries = iter(range(_MAX_TRIES))

    def search(taken: tuple[tuple[int, int], ...], bound: Bound) -> Iterator[Bound]:
        if len(taken) == len(needs):
            yield bound
            return
        call, candidates = needs[len(taken)]
        tried: list[Call] = []
        for place, each in candidates:
            if place in taken or each in tried:
                continue
            if next(tries, None) is None:
                raise CannotCheck("there are too many ways to pair its calls with the expected")
            tried.append(each)
            if (values := fitted(call, each, bound)) is not None:
                yield from search((*taken, place), values)

    return next(search((), {}), None)


def _fits(wanted: Call, given: Call) -> bool:
    return fitted(wanted, given, {}) is not None


def _resolved(wanted: Any, given: Any, bound: dict[Slot, str], key: str) -> Any:
    if isinstance(wanted, dict) and isinstance(given, dict):
        return {k: _resolved(each, at_path(given, k), bound, k) for k, each in wanted.items()}
    if isinstance(wanted, list) and isinstance(given, list) and len(wanted) == len(given):
        return [_resolved(*pair, bound, key) for pair in zip(wanted, given, strict=True)]
    is_a_value = isinstance(given, str | int | float) and not isinstance(given, bool)
    if isinstance(wanted, str) and is_a_value and PLACEHOLDER.search(wanted):
        values = dict(bound)
        found = _values_in(wanted, text_of(given), key)
        if found and all(_binds(slot, value, values) for slot, value in found):
            bound |= values
            return given
    return wanted


def _values_in(wanted: str, given: str, key: str) -> list[tuple[Slot, str]]:
    """What `given` has at each placeholder of `wanted`. Empty if the rest of the text differs."""
    places = list(PLACEHOLDER.finditer(wanted))
    first, *between, last = PLACEHOLDER.split(wanted)[::3]
    if not given.startswith(first) or not given[len(first) :].endswith(last):
        return []
    rest, values = given[len(first) : len(given) - len(last)], []
    for text in between:
        end = rest.find(text, 1)
        if end < 0:
            return []
        values.append(rest[:end])
        rest = rest[end + len(text) :]
    slots = (
        Slot(each[0], each["kind"], part_after(each["kind"], wanted[: each.start()] or key))
        for each in places
    )
    return list(zip(slots, [*values, rest], strict=True))


def _binds(slot: Slot, value: str, bound: dict[Slot, str]) -> bool:
    if not value.strip() or (PLACEHOLDER.search(value) and value != slot.placeholder):
        return False
    plain = value.casefold().strip()
    if slot.kind not in _PUNCTUATED:
        plain = re.sub(r"[\W_]", "", plain) or plain
    for other, held in bound.items():
        if other.placeholder == slot.placeholder:
            if not _may_be_one_value(slot, plain, other, held):
                return False
        elif held == plain and not _may_be_split(slot, other):
            return False
    bound.setdefault(slot, plain)
    return True


def _may_be_one_value(slot: Slot, value: str, other: Slot, held: str) -> bool:
    if slot.part == other.part:
        return value == held
    if slot.part and other.part:
        return True
    part, whole = (value, held) if slot.part else (held, value)
    return part in whole


def _may_be_split(slot: Slot, other: Slot) -> bool:
    """Whether two placeholders may hold equal values, as two people's last names may."""
    if slot.kind != other.kind:
        return {slot.kind, other.kind} <= _CONFUSABLE
    return bool(slot.part or other.part)
