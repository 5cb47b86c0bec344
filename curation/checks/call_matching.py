"""Matches an output's tool calls with expected ones, whose arguments may hold placeholders.

A placeholder stands for one value, the same throughout the case, and two placeholders stand for two
values. Where the run shows which value the agent was given, it stands for that one.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from curation.checks.arguments import Spelling, is_same_value
from curation.checks.attempt import ABSENT, CannotCheck, at_path
from curation.checks.differences import differences
from curation.model.conversation import PLACEHOLDER
from curation.model.json_line import text_of
from curation.model.output import Call
from curation.model.value_parts import part_after

# The kind of a placeholder for a name that the log does not tie to the user's words.
UNKNOWN_NAME = "UNKNOWN_NAME"

_MAX_TRIES = 20_000
# The redactor knows these by a cue, so it may take one value for two kinds in two places.
_CONFUSABLE = {"PERSON", "USERNAME", "ID", "ACCOUNT", "CARD", "PHONE", "SECRET"}
_PUNCTUATED = {"EMAIL", "IP", "USERNAME", "SECRET"}


class Slot(NamedTuple):
    """A placeholder, and the part of its value that one place holds."""

    placeholder: str
    kind: str
    part: str


class Wanted(Call):
    """An expected call, and how freely its values may be written."""

    spelling: Spelling = "exact"
    optional: tuple[str, ...] = ()


@dataclass(frozen=True)
class Bound:
    """The placeholders' values so far.

    `allows` says whether the run lets one have a value, and `doubt` why some values are not sure.
    """

    values: Mapping[Slot, str] = field(default_factory=dict)
    allows: Callable[[Slot, str], bool] = lambda slot, value: True
    doubt: Callable[[Mapping[Slot, str]], str] = lambda values: ""


UNBOUND = Bound()
# Expected calls, and the calls among which each must find one of its own.
Demand = tuple[Sequence[Wanted], Sequence[Call]]


def resolved(wanted: Wanted, given: Call, bound: Bound) -> tuple[Any, Bound]:
    """The wanted arguments, with the given values in place of all that may stand for them."""
    values = dict(bound.values)

    def walk(want: Any, got: Any, key: str, path: str) -> Any:
        if isinstance(want, dict) and isinstance(got, dict):
            return {
                k: walk(each, at_path(got, k), k, f"{path}{k}.")
                for k, each in want.items()
                if at_path(got, k) is not ABSENT or path + k not in wanted.optional
            }
        if isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
            return [walk(*pair, key, path) for pair in zip(want, got, strict=True)]
        is_a_value = isinstance(got, str | int | float) and not isinstance(got, bool)
        if isinstance(want, str) and is_a_value and PLACEHOLDER.search(want):
            tried, found = dict(values), values_in(want, text_of(got), key)
            if found and all(bound.allows(*each) and _binds(*each, tried) for each in found):
                values.update(tried)
                return got
        return got if is_same_value(want, got, wanted.spelling) else want

    return walk(wanted.arguments, given.arguments, "", ""), replace(bound, values=values)


def fitted(wanted: Wanted, given: Call, bound: Bound = UNBOUND) -> Bound | None:
    """The placeholders' values if `given` has the wanted name and arguments, else None."""
    if wanted.name != given.name:
        return None
    arguments, values = resolved(wanted, given, bound)
    return None if arguments and any(differences(arguments, given.arguments)) else values


def meeting(demands: Sequence[Demand], start: Bound) -> Bound | None:
    """Values for the placeholders with which all the demands are met, if there are any."""
    needs = [
        (call, [((number, place), each) for place, each in enumerate(given) if fitted(call, each)])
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

    return next(search((), start), None)


def values_in(wanted: str, given: str, key: str = "") -> list[tuple[Slot, str]]:
    """What `given` has at each placeholder of `wanted`. Empty if the rest of the text differs."""
    places = list(PLACEHOLDER.finditer(wanted))
    if not places:
        return []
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
    if slot.kind == UNKNOWN_NAME:
        return bool(bound.setdefault(slot, value).strip())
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
    if UNKNOWN_NAME in (slot.kind, other.kind):
        return True
    if slot.kind != other.kind:
        return {slot.kind, other.kind} <= _CONFUSABLE
    return bool(slot.part or other.part)
