"""A case on its way in, and what the person who imports it must be told."""

from collections import defaultdict
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any, NamedTuple

from curation.checks.registry import parse_check
from curation.errors import BadInput
from curation.model.plurals import some_of

_MAX_PLACES, _LONGEST_NAME = 5, 60
ADVISORY = "counts only once it is proven on a failed output"


class Place(NamedTuple):
    """Where a record is. `within` is such as `line 3` or `test 2`."""

    file: str
    within: str

    def __str__(self) -> str:
        return f"{self.file}, {self.within}"


class Row(NamedTuple):
    """One record of a file. In a sheet, which is CSV or XLSX, every value is text."""

    place: Place
    values: dict[str, Any]
    in_sheet: bool = False


@dataclass
class CaseDraft:
    """`fields` are a case's, and may lack its id and checks.

    Checks are drafted for `answers`, any one of which is right. `gaps` say what the file asks for
    and the case would not check. A made id comes from `asked`, or else from the input.
    """

    place: Place
    fields: dict[str, Any]
    answers: list[Any] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    asked: Any = None

    def add_checks(self, name: str, *checks: dict[str, Any]) -> None:
        """Add what another tool's assertion has become. One that we cannot run is a gap."""
        if not isinstance(self.fields.get("checks", []), list):
            raise BadInput(f"{self.place}: checks should be a list.")
        try:
            for check in checks:
                parse_check(check)
        except BadInput:
            self.lacks(f"{name} with this value")
            return
        self.fields["checks"] = [*self.fields.get("checks", ()), *checks]
        if any(check["type"] == "criterion" for check in checks):
            self.gaps.append(f"{name} became a criterion, which {ADVISORY}")

    def lacks(self, what: str) -> None:
        self.gaps.append(f"{what} cannot be carried over")


class Notes:
    """Each remark once, with the places that it is about. They quote names, and never a cell."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._places: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, remark: str, place: Place | None = None) -> None:
        places = self._places[remark]
        if place:
            places[place.within if place.file == self._file else str(place)] = None

    def lines(self) -> list[str]:
        return [
            f"{remark} ({some_of(list(places), _MAX_PLACES)})." if places else f"{remark}."
            for remark, places in self._places.items()
        ]


def name_of(key: object) -> str:
    """A column's or an assertion's name, fit for one line of a message."""
    visible = "".join(each if each.isprintable() else " " for each in str(key))
    return shorten(visible, _LONGEST_NAME, placeholder="…")


def is_blank(value: Any) -> bool:
    return value is None or value in ([], {}) or (isinstance(value, str) and not value.strip())
