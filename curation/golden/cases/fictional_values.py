"""Filling a case's placeholders, so that it runs against a real application."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from curation.checks.registry import KIND_BY_TYPE
from curation.errors import BadInput
from curation.golden.case import Case
from curation.model.conversation import PLACEHOLDER
from curation.model.json_line import json_line
from curation.model.output import parsed_json

_FILLED_FIELDS = ("input", "expect", "checks", "reference", "observed")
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
    values = {
        each: (own or {}).get(each) or fictional_value(each) for each in placeholders_in(case)
    }
    if not values:
        return case
    fields = case.as_json()
    new = {name: _fill(fields[name], values) for name in _FILLED_FIELDS if name in fields}
    patterns = {key: re.escape(value) for key, value in values.items()}
    for check, written in zip(new["checks"], fields["checks"], strict=True):
        if KIND_BY_TYPE[check["type"]].value_is_pattern:
            check["value"] = _replaced(written["value"], patterns)
    return case.changed(**new, fictional=sorted({*case.fictional, *values.values()}))


def _fill(value: Any, values: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {_replaced(key, values): _fill(member, values) for key, member in value.items()}
    if isinstance(value, list):
        return [_fill(member, values) for member in value]
    if not isinstance(value, str) or "<" not in value:
        return value
    if parsed_json(value) is not None:
        # Tool arguments and results are JSON held as text, which a quotation mark would break.
        values = {key: json_line(each)[1:-1] for key, each in values.items()}
    return _replaced(value, values)


def _replaced(text: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: values.get(found[0], found[0]), text)
