"""Records who has seen others' answers. `model.counted_labels` says which labels then count."""

from collections.abc import Iterable

from curation.store.access.people import recorded_name, register_person
from curation.store.db.schema import Transaction
from curation.store.review.assignments import conversations_leased_to
from curation.store.review.labels import record_exposure
from curation.workspace.core.context import Context


def note_exposure(context: Context, conversation_ids: Iterable[str]) -> None:
    """Record that the person saw others' answers or verdicts. Whatever shows them calls this.

    The person's later labels on them still count, but not towards agreement.
    """
    with context.database.writing() as tx:
        record_exposure(tx, register_person(tx, context.actor), conversation_ids, context.now())


def leased_conversations(context: Context, tx: Transaction) -> set[str]:
    """The conversations that the person is reviewing now, whose answers they must not see."""
    return conversations_leased_to(tx, recorded_name(tx, context.actor.name), context.now())


def not_leased(context: Context, tx: Transaction, conversations: Iterable[str]) -> list[str]:
    held = leased_conversations(context, tx)
    return [each for each in conversations if each not in held]
