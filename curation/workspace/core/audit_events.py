"""Adding to the audit trail what leaves no record of its own."""

from curation.model.audit import Event
from curation.store.access.audit_events import add_event
from curation.store.db.schema import Transaction
from curation.workspace.core.context import Context


def record_event(
    context: Context, tx: Transaction, action: Event, target: str = "", detail: str = ""
) -> None:
    """Call it in the transaction that makes the change.

    Erasure never visits events. So `target` is one of the team's own names, and `detail` holds
    such names, counts and fixed words: nothing of a conversation, not its id or its file's name.
    """
    add_event(tx, action, target, detail, by=context.actor, at=context.now())


def record_export(context: Context, action: Event, target: str = "", detail: str = "") -> None:
    """Call it before the data is handed over, so that none leaves unrecorded."""
    with context.database.writing() as tx:
        record_event(context, tx, action, target, detail)
