"""Keeping track of who is no longer blind."""

from collections.abc import Iterable

from curation.store.access.people import register_person
from curation.store.review.labels import record_exposure
from curation.workspace.core.context import Context


def note_exposure(context: Context, conversation_ids: Iterable[str]) -> None:
    """Record that the person saw others' answers or verdicts. Whatever shows them calls this.

    The person's later labels on them still count, but not towards agreement.
    """
    with context.database.writing() as tx:
        record_exposure(tx, register_person(tx, context.actor), conversation_ids, context.now())
