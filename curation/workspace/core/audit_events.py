"""Adds events to the audit trail, for actions that leave no record of their own."""

from curation.model.audit import Event
from curation.store.access.audit_events import add_event
from curation.store.db.schema import Transaction
from curation.workspace.core.context import Context


def record_event(
    context: Context, tx: Transaction, action: Event, target: str = "", detail: str = ""
) -> None:
    """Add an event, in the transaction that makes the change.

    Erasure does not touch events, so they must hold nothing of a conversation, not even its id.
    `target` and `detail` may hold the team's own names, counts and fixed words.
    """
    add_event(tx, action, target, detail, by=context.actor, at=context.now())


def record_export(context: Context, action: Event, target: str = "", detail: str = "") -> None:
    """Record an export. Call it before the data is handed over, so that none goes unrecorded."""
    with context.database.writing() as tx:
        record_event(context, tx, action, target, detail)
