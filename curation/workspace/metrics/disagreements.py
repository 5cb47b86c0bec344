"""The conversations behind a confusion matrix, listed or read one after another."""

from collections.abc import Mapping, Sequence

from curation.agreement.calibration.reports import AnsweredConversation, Turn
from curation.model.rubric_answers import RESERVED_ANSWERS
from curation.store.conversations.records import openings_of
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction
from curation.workspace.core.context import Context, needs
from curation.workspace.metrics.queue_evidence import answers_shown, counted_queue
from curation.workspace.review.blindness import not_leased, note_exposure

Two = tuple[str, str]


@needs("curator")
def conversations_in_cell(
    context: Context,
    queue: str,
    question: str,
    answers: Two | None,
    *,
    pair: Two | None = None,
    skip: int = 0,
    most: int = 10,
) -> tuple[list[AnsweredConversation], int]:
    """List and count the conversations where the pair, or any two, gave these two answers.

    Without `answers`, they are those where the answers differ.
    """
    with context.database.reading() as tx:
        found = _in_cell(tx, queue, question, answers, pair)
        shown = _answered(tx, queue, question, not_leased(context, tx, found)[skip : skip + most])
    note_exposure(context, [each.conversation_id for each in shown])
    return shown, len(found)


@needs("curator")
def turn_in_cell(
    context: Context,
    queue: str,
    question: str,
    answers: Two | None,
    *,
    pair: Two | None = None,
    at: str | None = None,
) -> tuple[AnsweredConversation, Turn] | None:
    """Show the conversation `at` of `conversations_in_cell`, or the first. None if it is not in."""
    with context.database.reading() as tx:
        found = not_leased(context, tx, _in_cell(tx, queue, question, answers, pair))
        if (turn := Turn.among(found, at)) is None:
            return None
        [shown] = _answered(tx, queue, question, [turn.conversation_id])
    note_exposure(context, [turn.conversation_id])
    return shown, turn


@kept(most=16)
def _in_cell(
    tx: Transaction, queue: str, question: str, answers: Two | None, pair: Two | None
) -> list[str]:
    evidence = counted_queue(tx, queue)
    [asked] = evidence.questions(question)
    given = evidence.ratings(asked).answers
    return [each for each in sorted(given) if _fits(given[each], answers, pair)]


def _fits(given: Mapping[str, str], answers: Two | None, pair: Two | None) -> bool:
    said = [given.get(name) for name in pair or given]
    if answers is None:
        # As in the confusion matrix, "cannot tell" and "not applicable" disagree with nothing.
        return len(set(said) - {None, *RESERVED_ANSWERS}) > 1
    if pair:
        return tuple(said) == answers
    return all(said.count(answer) >= answers.count(answer) for answer in answers)


def _answered(
    tx: Transaction, queue: str, question: str, ids: Sequence[str]
) -> list[AnsweredConversation]:
    evidence, openings = counted_queue(tx, queue), openings_of(tx, ids)
    [asked] = evidence.questions(question)
    labels = [label for label in evidence.blind if label.conversation_id in openings]
    return [
        AnsweredConversation(
            conversation_id=each,
            opening=opening,
            answers=answers_shown((x for x in labels if x.conversation_id == each), asked.key),
        )
        for each, opening in sorted(openings.items())
    ]
