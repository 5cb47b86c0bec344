"""Flags, and the tokens that programs send them with."""

from pydantic import AwareDatetime

from curation.model.people import AccessRole
from curation.model.record import Record

LONGEST_REASON = 2_000
LARGEST_FLAG = 2 * 1024 * 1024  # Bytes of one request.


class FlagReceipt(Record):
    """`added` is false for a retry: this conversation was flagged for this reason before."""

    id: str
    queue: str
    added: bool


class TokenRecord(Record):
    name: str
    role: AccessRole
    created_by: str
    created_at: AwareDatetime
    revoked_by: str | None = None
    revoked_at: AwareDatetime | None = None
