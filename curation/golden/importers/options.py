"""What a person can say about a file of cases. It imports nothing heavy, for the commands' sake."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from curation.errors import BadInput

ROLES = ("input", "reference", "id", "documents", "skip")
_SYNONYMS = {"question": "input", "answer": "reference", "expected": "reference"}


@dataclass(frozen=True)
class CaseFileOptions:
    """`columns` names the columns of each role, in place of those that their names suggest.

    With `allow_weaker`, a case that checks less than its file asks for is not quarantined.
    """

    encoding: str | None = None
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    allow_weaker: bool = False


def parse_columns(assignments: Iterable[str]) -> dict[str, tuple[str, ...]]:
    columns: dict[str, tuple[str, ...]] = {}
    for assignment in assignments:
        name, _, column = (each.strip() for each in assignment.partition("="))
        role = _SYNONYMS.get(name.lower(), name.lower())
        if role not in ROLES or not column:
            raise BadInput(f"Name a column as FIELD=COLUMN, with one of {', '.join(ROLES)}.")
        if role in columns and role not in ("input", "skip"):
            raise BadInput(f"Name only one column for {role}.")
        columns[role] = (*columns.get(role, ()), column)
    return columns
