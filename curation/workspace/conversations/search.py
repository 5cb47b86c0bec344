"""Searches the stored conversations, and opens one.

Only curators may, because a log's metadata may hold scores that a reviewer must not see.
"""

from collections import Counter, defaultdict

from curation.errors import BadInput
from curation.model.pseudonyms import is_lost
from curation.model.queue import Item, Queue
from curation.model.search import ConversationAnswers, ConversationPage, Hits, QueueAnswers, Search
from curation.review.metadata_values import plain_values
from curation.store.access.people import recorded_name
from curation.store.conversations.records import (
    count_conversations,
    get_conversation,
    provenance_of,
)
from curation.store.conversations.search import recent_metadata, search_page, verdicts_on
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction
from curation.store.queues.records import items_for
from curation.store.review import assignments
from curation.store.review.labels import was_exposed
from curation.workspace.core.context import Context, needs
from curation.workspace.review.blindness import note_exposure
from curation.workspace.review.outcomes import resolutions_of, shown_labels

LARGEST_PAGE = 500
LAST_PAGE = 1_000_000
_LOOKED_AT_FOR_CHOICES = 2000
_MAX_CHOICES = 50


@needs("curator")
def search_conversations(context: Context, search: Search, page: int = 1, size: int = 20) -> Hits:
    if not (1 <= page <= LAST_PAGE and 1 <= size <= LARGEST_PAGE):
        raise BadInput(f"Pages are numbered from 1, and hold 1 to {LARGEST_PAGE} conversations.")
    if search.since and search.until and search.since > search.until:
        raise BadInput("The first day is after the last. Swap them.")
    with context.database.reading() as tx:
        return search_page(tx, context.key, search, skip=(page - 1) * size, size=size)


@needs("curator")
def metadata_choices(context: Context) -> dict[str, list[str]]:
    """List the metadata keys of the latest conversations, each with its most common values."""
    with context.database.reading() as tx:
        return _metadata_choices(tx)


@kept(most=1)
def _metadata_choices(tx: Transaction) -> dict[str, list[str]]:
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for metadata in recent_metadata(tx, _LOOKED_AT_FOR_CHOICES):
        for key, value in plain_values(metadata).items():
            if not is_lost(value):
                seen[key][value] += 1
    return {key: [each for each, _ in seen[key].most_common(_MAX_CHOICES)] for key in sorted(seen)}


@needs("curator")
def summarise_stored(context: Context) -> tuple[int, list[str]]:
    """Count the stored conversations, and list the metadata fields of the newest."""
    with context.database.reading() as tx:
        return _summary_of_stored(tx)


@kept(most=1)
def _summary_of_stored(tx: Transaction) -> tuple[int, list[str]]:
    fields = {name for metadata in recent_metadata(tx, 200) for name in metadata}
    return count_conversations(tx), sorted(fields)


@needs("curator")
def open_conversation(context: Context, conversation_id: str) -> ConversationPage:
    """Return a conversation without anyone's answers, so the reader can still label it blind."""
    with context.database.reading() as tx:
        conversation, places = get_conversation(tx, conversation_id), _places(tx, conversation_id)
        return ConversationPage(
            conversation=conversation,
            split=provenance_of(tx, [conversation_id])[conversation_id].split,
            queues=tuple(queue.name for queue, _ in places),
            to_review=tuple(q.name for q, item in places if _awaits_me(context, tx, q, item)),
        )


@needs("curator")
def reveal_answers(context: Context, conversation_id: str) -> ConversationAnswers:
    """Return all labels, resolutions and verdicts. Seeing another's ends the reader's blindness."""
    with context.database.reading() as tx:
        get_conversation(tx, conversation_id)
        me, verdicts = recorded_name(tx, context.actor.name), verdicts_on(tx, conversation_id)
        answers = [
            QueueAnswers(
                queue=queue.name,
                labels=tuple(shown_labels(tx, queue, item)),
                resolutions=tuple(resolutions_of(tx, queue, item)),
            )
            for queue, item in _places(tx, conversation_id)
        ]
    people = {label.reviewer for each in answers for label in each.labels}
    people |= {r.decided_by for each in answers for r in each.resolutions if r.decided_by}
    if verdicts or people - {me}:
        note_exposure(context, [conversation_id])
    return ConversationAnswers(queues=tuple(answers), verdicts=tuple(verdicts))


def _places(tx: Transaction, conversation_id: str) -> list[tuple[Queue, Item]]:
    return [(queue, item) for queue, [item] in items_for(tx, [conversation_id])]


def _awaits_me(context: Context, tx: Transaction, queue: Queue, item: Item) -> bool:
    me, now = recorded_name(tx, context.actor.name), context.now()
    if queue.kind != "sample" or queue.closed_at or not queue.admits(me):
        return False
    state = assignments.assignment_state(tx, item, me, now)
    free = state is None and assignments.has_room(tx, queue, item, now)
    return (state == "held" or free) and not was_exposed(tx, me, item.conversation_id)
