"""Proposals: requested changes to a golden set, and what became of them."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import AwareDatetime

from curation.errors import NotFound
from curation.model.people import name_key
from curation.model.plurals import counted
from curation.model.record import Record

Status = Literal["active", "quarantined", "retired"]
# A set's rules are proposed, approved and released like a case, under an id that no case can have.
RULES_ID = ""

# "confirm" is a case proposed again as it stands.
Action = Literal["add", "edit", "quarantine", "restore", "retire", "confirm", "rules"]
# "erased" closes an open proposal of which erasure left nothing.
Closing = Literal["approved", "rejected", "withdrawn", "erased"]


def proposal_id(number: int) -> str:
    return f"p{number}"


def proposal_number(spelled: str) -> int:
    if found := re.fullmatch(r"[p#]?([0-9]{1,9})", spelled.strip().lower()):
        return int(found[1])
    raise NotFound(
        "A proposal's id looks like p12.", hint="`goldsift golden proposals` lists them."
    )


@dataclass(frozen=True, slots=True)
class Change:
    """One case as a proposal would leave it, in the very bytes that a release would hold.

    `base` numbers the case's revision that it was written against, and is 0 for a new id.
    `origins` are the conversations that it derives from by any route, which erasure looks for.
    """

    case_id: str
    action: Action
    base: int
    status: Status
    line: str
    origins: frozenset[str] = frozenset()


class CaseRevision(NamedTuple):
    """An approved state of one case, numbered from 1. An erased one has no line and no salt."""

    id: int
    case_id: str
    number: int
    proposal: int
    action: Action
    status: Status
    line: str | None
    salt: str | None
    erased_by: str | None
    erased_at: datetime | None


class StoredChange(NamedTuple):
    """Where one wording of a case is stored. `approved` means that it is a revision of the case."""

    id: int
    set_id: int
    proposal: int
    case_id: str
    approved: bool


class GoldenSet(Record):
    id: int
    name: str


class Revision(Record):
    """One wording of a proposal. It has no author where erasure or redaction made it."""

    number: int
    author: str | None
    at: AwareDatetime
    reason: str
    evidence: tuple[str, ...]


class Comment(Record):
    by: str
    at: AwareDatetime
    revision: int
    text: str


class Decision(Record):
    outcome: Closing
    revision: int
    by: str
    at: AwareDatetime
    reason: str = ""
    signed_in: bool = False
    self_approved: bool = False


class Proposal(Record):
    """A proposal without its changes, which may be many. `actions` counts the latest ones."""

    number: int
    set: GoldenSet
    revisions: tuple[Revision, ...]
    actions: dict[Action, int]
    decision: Decision | None

    @property
    def id(self) -> str:
        return proposal_id(self.number)

    @property
    def latest(self) -> Revision:
        return self.revisions[-1]

    @property
    def status(self) -> str:
        return self.decision.outcome if self.decision else "open"

    @property
    def authors(self) -> tuple[str, ...]:
        """Everyone who wrote or revised it."""
        return tuple(dict.fromkeys(each.author for each in self.revisions if each.author))

    def is_by(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.authors)

    @property
    def summary(self) -> str:
        counts = (
            "change the set's rules" if action == "rules" else f"{action} {counted(count, 'case')}"
            for action, count in sorted(self.actions.items())
        )
        return ", ".join(counts) or "nothing"


# Who erased a case, and when. A docstring here would change the published schemas.
class Erasure(Record):
    by: str
    at: AwareDatetime
