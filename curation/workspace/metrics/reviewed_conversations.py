"""What the team found in each reviewed conversation of a queue, and the steps that it marked."""

from collections.abc import Mapping

from curation.agreement.majority import TeamAnswers
from curation.agreement.options import FAIL, Options
from curation.model.grouping import grouped
from curation.model.queue import Queue
from curation.model.votes import Vote
from curation.review.failure_places import Mark
from curation.review.failures import Finding, ReviewedConversation
from curation.review.notes import span_key
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction
from curation.store.review.applied_categories import applied_categories_in, applied_to_notes_in
from curation.store.review.marked_steps import first_failures_in, spans_in
from curation.workspace.metrics.queue_evidence import queue_evidence


@kept(most=2)
def reviewed_conversations(tx: Transaction, queue: Queue) -> list[ReviewedConversation]:
    evidence, applied = queue_evidence(tx, queue), applied_categories_in(tx, queue)
    answered, marks = evidence.current, _marks(tx, queue)
    teams = {q.key: evidence.team(q.key, Options.of(q)) for q in queue.questions if q.passing}
    return [
        ReviewedConversation(
            each,
            queue.rubric.rubric,
            tuple(_with_applied(label, applied) for label in answered.get(each, ())),
            # A question that nobody has answered at all is no part of this round.
            {key: _finding(team, each) for key, team in teams.items() if team.read},
            marks,
        )
        for each in evidence.items
        if each in evidence.opened
    ]


def _marks(tx: Transaction, queue: Queue) -> dict[int, list[Mark]]:
    applied = applied_to_notes_in(tx, queue)
    marks = [
        (label_id, Mark(first.message, first.tool_call, is_first_failure=True))
        for label_id, first in first_failures_in(tx, queue).items()
    ]
    for label_id, spans in spans_in(tx, queue).items():
        for at, span in enumerate(spans):
            named = filter(None, [span.category, *applied.get((label_id, span_key(at)), ())])
            marks.append((label_id, Mark(span.message, span.tool_call, False, frozenset(named))))
    return grouped(marks)


def _with_applied(label: Vote, applied: Mapping[int, list[str]]) -> Vote:
    more = applied.get(label.id)
    return label._replace(categories=(*label.categories, *more)) if more else label


def _finding(team: TeamAnswers, conversation_id: str) -> Finding:
    if side := team.sides.get(conversation_id):
        return "failed" if side == FAIL else "passed"
    if conversation_id in team.tied:
        return "tied"
    return "inapplicable" if conversation_id in team.inapplicable else "unclear"
