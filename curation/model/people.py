"""The person who acts, their role, and how names are compared and shown."""

import unicodedata
from typing import Literal, get_args

from pydantic import field_validator

from curation.errors import BadInput
from curation.model.record import Record

# Each role may do all that the roles before it may.
AccessRole = Literal["reporter", "reviewer", "curator", "admin"]
ROLES: tuple[AccessRole, ...] = get_args(AccessRole)

LONGEST_NAME = 100
# A token acts under its name with this ending, which no person's name may have.
TOKEN_ENDING = "(token)"


def name_key(name: str) -> str:
    """Return a name's key, which ignores case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class Actor(Record):
    """The person on whose behalf a use case runs.

    The default role is admin, since whoever can open the workspace's files could change anything.
    """

    name: str
    role: AccessRole = "admin"
    signed_in: bool = False
    simulated: bool = False

    @field_validator("name")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        name = " ".join(name.split())
        if not name or len(name) > LONGEST_NAME or not name.isprintable():
            raise ValueError(f"a name has 1 to {LONGEST_NAME} visible characters")
        return name

    def holds(self, role: AccessRole) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


def person_named(name: str, *, where: str) -> Actor:
    """Make an actor from a name that someone typed."""
    if name_key(name).endswith(TOKEN_ENDING):
        raise BadInput(f"{where}: only a token's name ends in {TOKEN_ENDING}. Choose another.")
    return Actor.checked({"name": name}, where=where)


def shown_name(name: str, simulated: bool) -> str:
    """Return a name to show, marked if it is one of the demo's simulated raters."""
    return f"{name} (simulated)" if simulated else name
