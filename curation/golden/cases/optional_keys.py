"""Finds what a logged call spelt out that another right call may leave unsaid."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from curation.model.json_walk import objects_within
from curation.model.output import Call, parsed_json

_IDENTIFIES = re.compile(r"((^|_)(id|number|code|sku)|[a-z](Id|Number|Code))$")


def optional_keys(call: Call, looked_up: Sequence[str]) -> list[str]:
    """The arguments that are null, and the keys that only describe the things in a list.

    In `{"flight_number": "H5", "origin": "EWR"}`, the origin adds nothing if the results in
    `looked_up` say so of that flight. A date, a quantity or a person is always the agent's choice.
    """
    records = [each for result in looked_up for each in objects_within(parsed_json(result))]

    def keys() -> Iterator[str]:
        for name, value in call.arguments.items() if isinstance(call.arguments, dict) else ():
            if value is None:
                yield name
            elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
                members: list[Any] = value
                for key in dict.fromkeys(key for each in members for key in each):
                    if all(
                        each.get(key) is None or _echoes(each, key, records) for each in members
                    ):
                        yield f"{name}.{key}"

    return list(keys())


def _echoes(member: dict[str, Any], key: str, records: Sequence[dict[str, Any]]) -> bool:
    value, ids = member[key], [each for each in member if _IDENTIFIES.search(each)]
    is_a_word = isinstance(value, str) and not any(map(str.isdigit, value))
    if not ids or key in ids or not (is_a_word or key == "price"):
        return False
    told = [e[key] for e in records if key in e and all(e.get(k) == member[k] for k in ids)]
    return bool(told) and all(each == value for each in told)
