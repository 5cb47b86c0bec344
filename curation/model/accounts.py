"""Accounts, their sessions, and the tokens with which programs act."""

from typing import Literal

from pydantic import AwareDatetime, Field

from curation.errors import BadInput
from curation.model.people import ROLES, AccessRole, Actor
from curation.model.record import Record

SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 1000


def role_named(typed: str) -> AccessRole:
    for role in ROLES:
        if role == typed.strip().lower():
            return role
    raise BadInput(f"The role is one of {', '.join(ROLES)}. To send flags only, use reporter.")


class Account(Record):
    """A person's account. `email` and `subject` identify them for single sign-on."""

    name: str
    role: AccessRole
    signs_in_by: Literal["password", "single sign-on"]
    email: str | None = None
    subject: str | None = None
    disabled: bool = False
    created_at: AwareDatetime
    last_signed_in_at: AwareDatetime | None = None

    @property
    def actor(self) -> Actor:
        return Actor(name=self.name, role=self.role, signed_in=True)


class Link(Record):
    """The single sign-on identity that an account is linked to, by verified email or subject."""

    email: str | None = None
    subject: str | None = None


class ProvenIdentity(Record):
    """An identity that the provider has verified. `email` is set only if it is verified too."""

    issuer: str
    subject: str
    email: str | None = None


class Session(Record):
    """One browser's sign-in. It ends at `ends_at` unless it is used before."""

    id: str
    name: str
    client: str
    started_at: AwareDatetime
    seen_at: AwareDatetime
    ends_at: AwareDatetime


class Browser(Record):
    """Where a sign-in attempt comes from. `proof` is what an earlier sign-in left there."""

    address: str
    proof: str = Field(default="", repr=False)


class SignedIn(Record):
    """What a browser keeps: its session's secret, and a proof that it has known the password."""

    secret: str = Field(repr=False)
    proof: str | None = Field(default=None, repr=False)


class TokenRecord(Record):
    name: str
    role: AccessRole
    created_by: str
    created_at: AwareDatetime
    revoked_by: str | None = None
    revoked_at: AwareDatetime | None = None
