"""Filling a case's placeholders, so that it runs against a real application."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from curation.checks.call_matching import UNKNOWN_NAME
from curation.checks.registry import KIND_BY_TYPE
from curation.errors import BadInput
from curation.golden.case import Case
from curation.model.conversation import PLACEHOLDER
from curation.model.json_line import json_line
from curation.model.output import parsed_json
from curation.model.value_parts import part_after

_FILLED_FIELDS = ("input", "expect", "checks", "reference", "observed", "recording")
_FIRST_NAMES = ("Avery", "Noor", "Mateo", "Ingrid", "Kenji", "Amara", "Tobias", "Leila", "Ravi")
_LAST_NAMES = ("Testwell", "Sampleton", "Mockridge", "Fakenham", "Demoret", "Trialson", "Stubbins")
# Numbers that payment providers publish for tests.
_TEST_CARDS = ("4111 1111 1111 1111", "5555 5555 5555 4444", "4242 4242 4242 4242")


def _name(number: int) -> str:
    return f"{_FIRST_NAMES[number % len(_FIRST_NAMES)]} {_LAST_NAMES[number % len(_LAST_NAMES)]}"


# Where a range is set aside for fiction, the value is in it: RFC 2606's domains, RFC 5737's
# addresses, and the North American numbers 555-0100 to 555-0199.
_MAKERS: dict[str, Callable[[int], str]] = {
    "PERSON": _name,
    "EMAIL": lambda n: f"{_name(n).lower().replace(' ', '.')}{n + 1}@example.com",
    "PHONE": lambda n: f"+1 202 555 01{n % 100:02}",
    "ADDRESS": lambda n: f"{101 + n} Example Street",
    "CARD": lambda n: _TEST_CARDS[n] if n < len(_TEST_CARDS) else f"4000 0000 0000 {n:04}",
    "DOB": lambda n: f"{1980 + n % 25}-{n % 12 + 1:02}-{n % 27 + 1:02}",
    "IP": lambda n: f"192.0.2.{n % 254 + 1}",
    "USERNAME": lambda n: f"test_user_{1001 + n}",
    "ACCOUNT": lambda n: f"00012345{6001 + n}",
}

_PARTS: dict[str, Callable[[str, int], str]] = {
    "first name": lambda name, _: name.split()[0],
    "middle name": lambda name, _: name.split()[0],
    "last name": lambda name, _: name.split()[-1],
    "last four": lambda card, _: re.sub(r"\D", "", card)[-4:] or card,
    # No post office has a ZIP code under 00501.
    "postcode": lambda _, n: f"00{101 + n % 400}",
    "unit": lambda _, n: f"Suite {101 + n}",
    "town": lambda _, n: "Exampleton",
}
_OF_NO_STREET = ("postcode", "unit", "town")
_WHOLE = re.compile(r"(name|address1?|street|card|number)( is)?\W*\Z", re.IGNORECASE)
_LOOK_BACK = 60
# Gives the text for a placeholder, from its match and the key or the words before it.
_Filler = Callable[[re.Match[str], str], str]


def placeholders_in(case: Case) -> list[str]:
    fields = case.as_json()
    text = json_line([fields.get(name) for name in _FILLED_FIELDS])
    found = {(each["kind"], int(each["number"]), each[0]) for each in PLACEHOLDER.finditer(text)}
    return [placeholder for _, _, placeholder in sorted(found)]


def fictional_value(placeholder: str) -> str:
    """A made-up value for a placeholder. It depends on the placeholder and nothing else."""
    found = PLACEHOLDER.fullmatch(placeholder)
    if found is None:
        raise BadInput("A placeholder looks like <EMAIL_1>.")
    kind, number = found["kind"], int(found["number"]) - 1
    return _MAKERS[kind](number) if kind in _MAKERS else f"TEST-{kind}-{1001 + number}"


def filled(case: Case, own: Mapping[str, str] | None = None) -> Case:
    """The case with each placeholder replaced by the team's `own` value or a fictional one.

    The values are declared fictional in the case, where its approver sees them.
    """
    fields, own = case.as_json(), own or {}
    fields = {name: fields[name] for name in _FILLED_FIELDS if name in fields}
    parts, used = _parts_in(fields), set[str]()

    def value_for(found: re.Match[str], before: str) -> str:
        if found["kind"] == UNKNOWN_NAME:
            return found[0]
        value = own.get(found[0]) or fictional_value(found[0])
        # One that is only ever a last name, for example, is a last name in prose too.
        only = next(iter(parts[found[0]])) if len(parts[found[0]]) == 1 else ""
        part = _part_at(found, before) or only
        if part and not (part in _OF_NO_STREET and value != fictional_value(found[0])):
            value = _PARTS[part](value, int(found["number"]) - 1)
        if before.endswith("_") and found.start():
            value = value.replace(" ", "")  # It stands inside an id.
        used.add(value)
        return value

    new = _fill(fields, value_for)
    for check, written in zip(new["checks"], fields["checks"], strict=True):
        if KIND_BY_TYPE[check["type"]].value_is_pattern:
            check["value"] = _replaced(written["value"], lambda *at: re.escape(value_for(*at)))
    return case.changed(**new, fictional=sorted({*case.fictional, *used})) if used else case


def _part_at(found: re.Match[str], before: str) -> str:
    """Names side by side are the words of one name."""
    if found["kind"] == "PERSON" and found.string.startswith(" <PERSON_", found.end()):
        return "first name"
    if found["kind"] == "PERSON" and re.search(r"<PERSON_\d+> \Z", before):
        return "last name"
    return part_after(found["kind"], before)


def _parts_in(fields: dict[str, Any]) -> dict[str, set[str]]:
    """The parts that each placeholder is said to be. "" is there if a key asks for the whole."""
    parts: dict[str, set[str]] = defaultdict(set)

    def note(found: re.Match[str], before: str) -> str:
        part = _part_at(found, before)
        if part or _WHOLE.search(before):
            parts[found[0]].add(part)
        return found[0]

    _fill(fields, note)
    return parts


def _fill(value: Any, filler: _Filler, key: str = "") -> Any:
    if isinstance(value, dict):
        return {_replaced(k, filler): _fill(member, filler, k) for k, member in value.items()}
    if isinstance(value, list):
        return [_fill(member, filler, key) for member in value]
    if not isinstance(value, str) or "<" not in value:
        return value
    if parsed_json(value) is not None:
        # Tool arguments and results are JSON held as text, which a quotation mark would break.
        return _replaced(value, lambda *at: json_line(filler(*at))[1:-1])
    return _replaced(value, filler, key)


def _replaced(text: str, filler: _Filler, key: str = "") -> str:
    def before(found: re.Match[str]) -> str:
        return text[max(0, found.start() - _LOOK_BACK) : found.start()] or key

    return PLACEHOLDER.sub(lambda found: filler(found, before(found)), text)
