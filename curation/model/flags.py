"""Flags: their limits, and what their sender is told."""

from curation.model.record import Record

LONGEST_REASON = 2_000
LARGEST_FLAG = 2 * 1024 * 1024  # Bytes of one request.


class FlagReceipt(Record):
    """`added` is false for a retry: this conversation was flagged for this reason before."""

    id: str
    queue: str
    added: bool
