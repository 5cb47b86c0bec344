"""Drafts a golden case from the run that reviewers preferred in a comparison."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import JsonValue

from curation.checks.attempt import EMPTY_CONTEXT, CheckContext
from curation.errors import BadInput
from curation.golden.case import Case, is_same_output
from curation.golden.cases.agent_choices import AgentChoices
from curation.golden.cases.copies import wording_of
from curation.golden.cases.promotion import Promotion, promote, with_review
from curation.golden.cases.reviews import Review, as_output, reply_indexes, side_preferred_by
from curation.golden.cases.run_drafts import draft_run
from curation.golden.cases.step_drafts import as_step
from curation.model.comparison import SIDES, other_side
from curation.model.conversation import Conversation, Message, Side, Transcript

_PREFERRED = "Its reference is the reply that reviewers preferred to another."
_PREFERRED_RUN = "It comes from the run that reviewers preferred to another."
_MAY_BE_WRONG = "The better of two can still be wrong, so check it."


def why_not_preferred(
    comparison: Transcript, review: Review | None, everywhere: Sequence[Review]
) -> str | None:
    """Say why the comparison has no reply to promote, or return None if it has one."""
    if review is None or (winner := review.preferred) is None:
        return "reviewers have not settled on one side, as with a tie or an open disagreement"
    if any(each.preferred == other_side(winner) for each in everywhere):
        return "another queue preferred the other side"
    if _has_failed(comparison, winner, everywhere):
        return "the preferred side failed review on another question"
    marks = (label.first_failure for each in everywhere for label in each.labels)
    if any(mark and comparison.messages[mark.message].side == winner for mark in marks):
        return "a reviewer marked a mistake in the preferred side"
    if not any(_replies(comparison, winner)[-1:]):
        return "the preferred reply is empty"
    return None


def promote_preferred(
    comparison: Conversation,
    review: Review | None,
    everywhere: Sequence[Review],
    agent: AgentChoices,
    *,
    message: int | None = None,
    reference: JsonValue = None,
    context: CheckContext = EMPTY_CONTEXT,
) -> Promotion:
    """Draft a case of the preferred run's last reply, or of its own `message`, or of all of it."""
    if why := why_not_preferred(comparison, review, everywhere):
        raise BadInput(f"The comparison {comparison.id} has no preferred reply, because {why}.")
    assert review is not None
    winner = review.preferred or "a"
    run, own = comparison.of_side(winner), own_replies(comparison, winner)
    if message is not None and message not in own:
        numbers = ", ".join(str(index + 1) for index in own)
        raise BadInput(
            f"Message {message + 1} is no reply of the preferred side. These are: {numbers}."
        )
    # The reviewers' notes and marks may be about either side, so no check is drafted from them.
    if agent.whole_run:
        draft, origin = draft_run(run, None, (), agent), _PREFERRED_RUN
    else:
        cut = own[-1] if message is None else message
        reference = as_output(run.messages[cut]) if reference is None else reference
        # The checks are tried on the reply that lost, so a case that would pass it is called weak.
        rival = _rival_of(comparison, winner, cut) or run.messages[cut]
        lost = run.model_copy(update={"messages": (*run.messages[:cut], rival)})
        step = promote(lost, None, (), message=cut, reference=reference, context=context)
        draft = as_step(replace(step, conversation=run), agent)
        origin = _PREFERRED * is_same_output(draft.case.reference, as_output(run.messages[cut]))
    case = draft.case.changed(description=origin, source=with_review(draft.case.source, review))
    reason = f"Reviewers compared it in '{review.queue.name}'. {origin}".strip()
    doubts = (f"{origin} {_MAY_BE_WRONG}",) * bool(origin) + draft.doubts
    return replace(draft, case=case, review=review, reason=reason, doubts=doubts, cuts=own)


def own_replies(comparison: Transcript, side: Side) -> tuple[int, ...]:
    """The places, in one side's run, of the replies that the other run does not share."""
    run = (each for each in comparison.messages if each.side in (None, side))
    return tuple(at for at, each in enumerate(run) if each.side and each.role == "assistant")


def _rival_of(comparison: Transcript, winner: Side, cut: int) -> Message | None:
    """The other run's reply in the same place: its first, or its last to the same question."""
    loser, own = other_side(winner), own_replies(comparison, winner)
    theirs = [comparison.of_side(loser).messages[at] for at in own_replies(comparison, loser)]
    asks_again = any(each.side and each.role == "user" for each in comparison.messages)
    if cut == own[-1] and not asks_again:
        return theirs[-1] if as_output(theirs[-1]) else None
    return theirs[0] if cut == own[0] and as_output(theirs[0]) else None


def is_no_longer_preferred(case: Case, reviews: Sequence[Review]) -> bool:
    """Whether the case says that its reference was preferred, and its queue says so no more."""
    own = (each for each in reviews if each.queue.is_named(case.source.queue or ""))
    return _PREFERRED in case.description and any(
        each.preferred != side_preferred_by(each.queue.rubric.rubric, case.source.labels)
        for each in own
    )


def expects_a_loser(case: Case, comparison: Transcript, reviews: Sequence[Review]) -> bool:
    """Whether the case's reference is a reply of a side that lost or that failed review."""
    lost = {other_side(each.preferred) for each in reviews if each.preferred}
    lost |= {side for side in SIDES if _has_failed(comparison, side, reviews)}
    wordings = {side: set(map(wording_of, _replies(comparison, side))) for side in SIDES}
    # With its placeholders filled in, neither reply of a drafted case reads like the stored one.
    for review in reviews:
        if winner := side_preferred_by(review.queue.rubric.rubric, case.source.labels):
            cut = case.source.message
            rival = _rival_of(comparison, winner, cut) if cut is not None else None
            if case.observed is not None:
                wordings[other_side(winner) if rival else winner].add(wording_of(case.observed))
    having = {side for side in SIDES if wording_of(case.reference) in wordings[side]}
    return bool(having) and having <= lost


def _replies(comparison: Transcript, side: Side) -> list[JsonValue]:
    messages = (comparison.messages[at] for at in reply_indexes(comparison))
    return [as_output(each) for each in messages if each.side == side]


def _has_failed(comparison: Transcript, side: Side, reviews: Sequence[Review]) -> bool:
    failed = (at for review in reviews for at in review.failed_replies(comparison))
    return any(comparison.messages[at].side == side for at in failed)
