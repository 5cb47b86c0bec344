"""Hides marked text behind a placeholder while the mark waits for a decision."""

from collections.abc import Iterator
from contextlib import contextmanager

from curation.model.conversation import Conversation
from curation.model.privacy import Mark
from curation.redaction.marks.marked_values import ConversationText, MarkedValue, next_placeholder
from curation.store.access.people import register_person
from curation.store.conversations.records import get_conversation, replace_text
from curation.store.db.schema import Transaction
from curation.store.privacy import marks
from curation.store.privacy.remarks import remarks_about, rewrite_remark, stale_quotes
from curation.workspace.core.context import Context

_CONVERSATION = "conversation"


def unhidden(tx: Transaction, conversation_id: str) -> Conversation:
    """Return a conversation with its hidden text. Use it only to decide on a mark."""
    if withheld := marks.withheld_of(tx, conversation_id).get(_CONVERSATION):
        return Conversation.model_validate_json(withheld.text)
    return get_conversation(tx, conversation_id)


def value_of(mark: Mark, reading: ConversationText) -> MarkedValue:
    return MarkedValue(reading.at(mark.places), mark.placeholder)


def free_placeholder(tx: Transaction, conversation_id: str) -> str:
    taken = [remark.text for remark in remarks_about(tx, [conversation_id])]
    taken += [mark.placeholder for mark in marks.waiting_marks(tx, conversation_id)]
    return next_placeholder([get_conversation(tx, conversation_id), *taken])


def hide_copy(context: Context, tx: Transaction, mark: Mark, value: MarkedValue, name: str) -> None:
    """Hide a mark's value in another conversation too, if it shows there."""
    if value.occurs_in(get_conversation(tx, name)):
        with uncovered(context, tx, name) as values:
            follower = marks.add_follower(tx, mark, name, free_placeholder(tx, name))
            values[follower.id] = MarkedValue(value.parts, follower.placeholder)


@contextmanager
def uncovered(
    context: Context, tx: Transaction, conversation_id: str
) -> Iterator[dict[int, MarkedValue]]:
    """Restore the hidden text for the block, and then hide again what is still marked.

    It yields the value of each waiting mark by its id, for the caller to add to or alter.
    """
    reading = ConversationText(unhidden(tx, conversation_id))
    values: dict[int, MarkedValue] = {
        mark.id: value_of(mark, reading) for mark in marks.waiting_marks(tx, conversation_id)
    }
    _restore(tx, conversation_id)
    yield values
    _hide(tx, conversation_id, _still_there(context, tx, conversation_id, values))


def _restore(tx: Transaction, conversation_id: str) -> None:
    if withheld := marks.withheld_of(tx, conversation_id):
        replace_text(tx, unhidden(tx, conversation_id))
        for remark in remarks_about(tx, [conversation_id]):
            if earlier := withheld.get(remark.place):
                rewrite_remark(tx, remark, earlier.text + remark.text[earlier.shown_length :])
        marks.set_withheld(tx, conversation_id, {})


def _still_there(
    context: Context, tx: Transaction, conversation_id: str, values: dict[int, MarkedValue]
) -> list[MarkedValue]:
    """Update the marks' positions, and close any mark whose value was removed with another's."""
    reading, found = ConversationText(get_conversation(tx, conversation_id)), []
    for mark in marks.waiting_marks(tx, conversation_id):
        if places := values[mark.id].places_in(reading):
            marks.set_places(tx, mark, places)
            found.append(values[mark.id])
        else:
            by = register_person(tx, context.actor)
            marks.close_mark(tx, mark, "confirmed", by=by, at=context.now())
    return found


def _hide(tx: Transaction, conversation_id: str, values: list[MarkedValue]) -> None:
    if not values:
        return
    shown = conversation = get_conversation(tx, conversation_id)
    for done in range(1, len(values) + 1):
        value, reading = values[done - 1], ConversationText(shown)
        values[done:] = [later.surviving(value, reading) for later in values[done:]]
        shown = value.removed_from(shown)
    replace_text(tx, shown)
    withheld = {_CONVERSATION: marks.Withheld(0, conversation.model_dump_json())}
    for remark in remarks_about(tx, [conversation_id]):
        text = remark.text
        for value in values:
            text = value.removed_from_text(text)
        if text != remark.text:
            rewrite_remark(tx, remark, text)
            withheld[remark.place] = marks.Withheld(len(text), remark.text)
    for remark in stale_quotes(tx, shown):
        # An emptied remark would not be found again if the mark is dismissed.
        rewrite_remark(tx, remark, "…")
        withheld[remark.place] = marks.Withheld(1, withheld.get(remark.place, remark).text)
    marks.set_withheld(tx, conversation_id, withheld)
