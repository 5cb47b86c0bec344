"""Carries one person's changes to a case, or to a set's rules, over onto a colleague's."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product
from typing import Any, Generic, TypeVar

from curation.errors import BadInput, Conflict
from curation.golden.case import Case, SetRules
from curation.model.json_line import in_stable_order, json_line

R = TypeVar("R", bound=Case | SetRules)

_ABSENT: Any = object()


@dataclass(frozen=True)
class Merged(Generic[R]):
    """The result, and the fields that both changed in different ways. There, `mine` has won."""

    record: R
    clashes: list[str]


def merged(base: R | None, mine: R, theirs: R) -> Merged[R]:
    """A three-way merge: `theirs`, with what `mine` changed in the `base` that both began from.

    Without a base, both wrote the case anew. Then mine stands, with the status that they gave it.
    """
    other, clashes = theirs.as_json(), list[str]()
    if base is None and isinstance(theirs, Case):
        start = theirs.changed(status="active", quarantine_reason="").as_json()
    else:
        start = base.as_json() if base else {}
    fields = _merged(start, mine.as_json(), other, "", clashes)
    if fields.get("status") != "quarantined":
        fields.pop("quarantine_reason", None)
    where = f"Case {mine.id}" if isinstance(mine, Case) else "The rules"
    try:
        record: Any = type(mine).checked(fields, where=where)
    except BadInput as error:
        raise Conflict(
            f"{error}. That comes of a change that someone else made meanwhile, so make this one "
            "again on what is there now."
        ) from None
    return Merged(record, clashes)


def _merged(base: Any, mine: Any, theirs: Any, path: str, clashes: list[str]) -> Any:
    if _spelling(mine) == _spelling(base):
        return theirs
    if _spelling(theirs) in (_spelling(base), _spelling(mine)):
        return mine
    sides = (base, mine, theirs)
    # An empty list or object is left out of a case's JSON.
    if all(isinstance(each, list) or each is _ABSENT for each in sides):
        base, mine, theirs = ([] if each is _ABSENT else each for each in sides)
        return _merged_lists(base, mine, theirs, path, clashes)
    if isinstance(mine, dict) and isinstance(theirs, dict):
        base = {} if base is _ABSENT else base
        if isinstance(base, dict) and _spelling(mine.get("type")) == _spelling(theirs.get("type")):
            return _merged_objects(base, mine, theirs, path, clashes)
    clashes.append(path)
    return mine


def _merged_objects(
    base: dict[str, Any],
    mine: dict[str, Any],
    theirs: dict[str, Any],
    path: str,
    clashes: list[str],
) -> dict[str, Any]:
    fields = {}
    for name in theirs | mine:
        old, own, other = (each.get(name, _ABSENT) for each in (base, mine, theirs))
        fields[name] = _merged(old, own, other, f"{path}.{name}" if path else name, clashes)
    return {name: value for name, value in fields.items() if value is not _ABSENT}


def _merged_lists(
    base: list[Any], mine: list[Any], theirs: list[Any], path: str, clashes: list[str]
) -> list[Any]:
    (own, own_new), (other, other_new) = _aligned(base, mine), _aligned(base, theirs)
    in_theirs, items = set(map(_spelling, theirs)), []
    for place in range(len(base) + 1):
        items += other_new.get(place, [])
        items += [each for each in own_new.get(place, []) if _spelling(each) not in in_theirs]
        if place < len(base):
            items.append(
                _merged(base[place], own[place], other[place], f"{path}.{place + 1}", clashes)
            )
    return [each for each in items if each is not _ABSENT]


def _aligned(base: list[Any], changed: list[Any]) -> tuple[list[Any], dict[int, list[Any]]]:
    """What became of each item of `base`, and the new items that stand before each place."""
    fates, added = [_ABSENT] * len(base), {}
    matcher = SequenceMatcher(None, [*map(_spelling, base)], [*map(_spelling, changed)], False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        old, new = [*range(start, end)], changed[new_start:new_end]
        if len(old) == len(new):
            fates[start:end] = new
            continue
        while old and new:
            pairs = product(old, range(len(new)))
            was, now = max(pairs, key=lambda pair: _likeness(base[pair[0]], new[pair[1]]))
            fates[was] = new.pop(now)
            old.remove(was)
        added[end] = new
    return fates, added


def _likeness(first: Any, second: Any) -> float:
    return SequenceMatcher(None, _spelling(first), _spelling(second)).quick_ratio()


def _spelling(value: Any) -> str:
    """Python takes 1, 1.0 and True for equal, and a case does not."""
    return "" if value is _ABSENT else json_line(in_stable_order(value))
