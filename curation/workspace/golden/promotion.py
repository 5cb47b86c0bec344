"""Drafting cases from reviewed conversations, and trying drafts before they are proposed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from curation.checks.attempt import CheckContext
from curation.errors import NotFound
from curation.golden.case import Case
from curation.golden.cases.duplicates import Duplicate, find_duplicates
from curation.golden.cases.pii_scan import CaseFinding
from curation.golden.cases.promotion import Promotion, promote
from curation.golden.cases.reviews import Review
from curation.golden.cases.trial import Trial, try_checks
from curation.model.proposal import RULES_ID
from curation.store.conversations.records import get_conversations, openings_of, with_text
from curation.store.db.schema import Transaction
from curation.store.golden.cases import current_cases, origins_of
from curation.store.golden.proposals import all_sets, changes_of, find_set, list_proposals
from curation.store.queues.records import get_item, get_queue, items_of
from curation.workspace.core.context import Context, needs
from curation.workspace.golden.case_edits import rules_in
from curation.workspace.golden.case_guards import findings_in, reviews_in, reviews_of
from curation.workspace.review.blindness import note_exposure


@dataclass(frozen=True)
class Candidate:
    """An item that failed review or was flagged. `has_case` counts open proposals too."""

    conversation_id: str
    opening: str
    failed: tuple[str, ...]
    categories: tuple[str, ...]
    flagged_for: str
    has_case: bool


@needs("curator")
def draft_cases(
    context: Context,
    conversation_ids: Sequence[str],
    queue_name: str | None = None,
    *,
    message: int | None = None,
    reference: JsonValue = None,
) -> list[Promotion]:
    """A draft for each. It holds the reviewers' answers, so the caller is no longer blind.

    Without a queue, the newest review that found a failure is used, or else the newest.
    """
    ids = list(dict.fromkeys(conversation_ids))
    with context.database.reading() as tx:
        queue = get_queue(tx, queue_name) if queue_name else None
        if queue:
            ids = [get_item(tx, queue, each).conversation_id for each in ids]
        stored, reviews = get_conversations(tx, ids), reviews_of(tx, ids)
    if len(stored) < len(ids):
        raise NotFound("No stored conversation has that id. `goldsift logs export` lists them.")
    drafts = []
    for each in ids:
        everywhere = reviews.get(each, [])
        review = _chosen([one for one in everywhere if not queue or one.queue.id == queue.id])
        drafts.append(
            promote(stored[each], review, everywhere, message=message, reference=reference)
        )
    answered = (each for each in reviews if any(one.labels or one.reason for one in reviews[each]))
    note_exposure(context, answered)
    return drafts


def _chosen(reviews: list[Review]) -> Review | None:
    return max(reversed(reviews), key=lambda r: (bool(r.failed), bool(r.labels)), default=None)


@needs("curator")
def candidates_in(context: Context, queue_name: str) -> list[Candidate]:
    """The queue's items that are worth a case. Listing them shows their answers."""
    with context.database.reading() as tx:
        queue = get_queue(tx, queue_name)
        items = items_of(tx, queue)
        readable = with_text(tx, [item.conversation_id for item in items])
        items = [item for item in items if item.conversation_id in readable]
        reviews = {
            conversation_id: review
            for conversation_id, review in reviews_in(tx, queue, items).items()
            if review.failed or (queue.kind == "flagged" and not review.passed)
        }
        openings, promoted = openings_of(tx, reviews), _promoted(tx)
    note_exposure(context, reviews)
    return [
        Candidate(
            each, openings[each], review.failed, review.categories, review.reason, each in promoted
        )
        for each, review in reviews.items()
    ]


def _promoted(tx: Transaction) -> set[str]:
    approved = (ids for each in all_sets(tx) for ids in origins_of(tx, each).values())
    waiting = (c.origins for p in list_proposals(tx, only_open=True) for c in changes_of(tx, p))
    return set().union(*approved, *waiting)


@needs("curator")
def try_cases(context: Context, set_name: str, cases: Sequence[Case]) -> list[Trial]:
    """Their checks and the set's, on `observed` and `reference`. No judge or function is run."""
    with context.database.reading() as tx:
        golden_set = find_set(tx, set_name)
        rules = rules_in(current_cases(tx, golden_set, [RULES_ID]) if golden_set else {})
    # A lambda, so that the NER model loads only if a check asks for it.
    services = CheckContext(scan=lambda text: context.redactor.scan(text))
    return [try_checks(case, rules.checks, services) for case in cases]


@needs("curator")
def trial_warnings(context: Context, set_name: str, cases: Sequence[Case]) -> list[str]:
    trials = zip(cases, try_cases(context, set_name, cases), strict=True)
    return [f"Case {case.id}: {each}" for case, trial in trials for each in trial.warnings]


@needs("curator")
def scan_cases(context: Context, cases: Sequence[Case]) -> list[CaseFinding]:
    """What would keep them from being proposed. Nothing is stored."""
    return findings_in(context, cases)


@needs("curator")
def duplicates_among(
    context: Context, set_name: str, cases: Sequence[Case], *, near: bool = True
) -> list[Duplicate]:
    """Against each other, the set's cases and those that wait for approval."""
    lines: dict[str, str | None] = {}
    with context.database.reading() as tx:
        if golden_set := find_set(tx, set_name):
            current = current_cases(tx, golden_set).values()
            lines = {each.case_id: each.line for each in current if each.status != "retired"}
            for proposal in list_proposals(tx, golden_set, only_open=True):
                lines |= {change.case_id: change.line for change in changes_of(tx, proposal)}
    new = {case.id: case.input for case in cases}
    present = {
        case_id: json.loads(line)["input"]
        for case_id, line in lines.items()
        if line and case_id != RULES_ID and case_id not in new
    }
    return find_duplicates(new, present, near=near)
