"""How a JSON value differs from the expected one, with or without quoting it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from curation.checks.attempt import ABSENT, at_path
from curation.model.json_line import json_line
from curation.model.json_walk import leaves_of

MAX_DIFFERENCES = 3
LEFT_OUT = "(left out)"
_OTHER_VALUE: dict[type, str] = {str: "another text", dict: "an object", list: "another list"}


def differences(wanted: Any, given: Any, path: str = "") -> Iterator[str]:
    """Describe each place where `given` differs from `wanted`. Objects may have extra fields."""
    if given is ABSENT:
        yield f"no field {path}"
    elif isinstance(wanted, dict) and isinstance(given, dict):
        for key, value in wanted.items():
            yield from differences(value, at_path(given, key), f"{path}.{key}".lstrip("."))
    elif isinstance(wanted, list) and isinstance(given, list) and len(wanted) == len(given):
        for place, pair in enumerate(zip(wanted, given, strict=True)):
            yield from differences(*pair, f"{path}.{place}")
    # In Python, though not in JSON, true equals 1.
    elif wanted != given or isinstance(wanted, bool) != isinstance(given, bool):
        yield f"{path or 'the output'} is {json_line(given)[:120]}"


def describe_fields(fields: Mapping[str, object], before: str) -> str:
    pairs = ", ".join(f"{name} = {json_line(value)}" for name, value in fields.items())
    return before + pairs if pairs else ""


class ReleaseValues:
    """The values that a release holds. Only these may be quoted from an unredacted output.

    A release was scanned and approved, so repeating one of its values reveals nothing new.
    """

    def __init__(self, values: Iterable[Any]) -> None:
        self._values = values

    def __contains__(self, value: object) -> bool:
        return json_line(value) in self._lines

    def differences(self, wanted: Any, given: Any) -> str:
        return "; ".join(list(self._differing(wanted, given, ""))[:MAX_DIFFERENCES])

    def _differing(self, wanted: Any, given: Any, path: str) -> Iterator[str]:
        if given is ABSENT:
            yield f"no field {path}"
        elif isinstance(wanted, dict) and isinstance(given, dict):
            for key, value in wanted.items():
                yield from self._differing(value, at_path(given, key), f"{path}.{key}".lstrip("."))
        elif any(differences(wanted, given)):
            yield f"{path or 'the output'} is {self._shown(given)}"

    def _shown(self, value: Any) -> str:
        if value is None or isinstance(value, bool) or value in self:
            return json_line(value)
        return f"{_OTHER_VALUE.get(type(value), 'another number')} {LEFT_OUT}"

    @cached_property
    def _lines(self) -> set[str]:
        return {json_line(leaf) for value in self._values for leaf in leaves_of(value)}
