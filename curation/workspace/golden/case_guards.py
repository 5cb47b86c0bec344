"""What must hold for a case whenever it is proposed, approved or released."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from curation.checks.attempt import listed_messages
from curation.errors import BadInput, Conflict
from curation.golden.case import Case, SetRules
from curation.golden.cases.changes import UNSCANNED_ACTIONS
from curation.golden.cases.failed_outputs import FailedOutputs
from curation.golden.cases.pii_scan import CaseFinding, undeclared_findings
from curation.golden.cases.preferred_replies import expects_a_loser, is_no_longer_preferred
from curation.golden.cases.reviews import Review, expects_a_failure
from curation.golden.cases.suspects import UsualWording
from curation.model.comparison import SIDES
from curation.model.progress import ReportProgress, unreported
from curation.model.proposal import RULES_ID, Change
from curation.model.queue import Item, Queue
from curation.redaction.custom.custom_rules import Teammates
from curation.store.access.accounts import teammates
from curation.store.conversations.records import get_conversations
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction
from curation.store.privacy.case_erasure import erased_among
from curation.store.privacy.marks import marked_among
from curation.store.queues.records import all_queues, items_for, items_of
from curation.workspace.core.context import Context
from curation.workspace.redaction.removed_text import removed_near
from curation.workspace.review.outcomes import resolutions_of, shown_labels

_MADE_FROM_COMMENTS = ("description", "quarantine_reason", "(criterion)")
_MAX_USUAL_CONVERSATIONS = 300
_READ_AT_A_TIME = 500


def findings_in(
    context: Context, scanned: Sequence[Case | SetRules], progress: ReportProgress = unreported
) -> list[CaseFinding]:
    """Scan for personal data with today's settings. Never call this in a write transaction."""
    if not scanned:
        return []
    with context.database.reading() as tx:
        team = Teammates([context.actor.name, *teammates(tx)])
    return [
        found
        for found in undeclared_findings(scanned, context.redactor.scan_many, progress)
        if not (found.field.endswith(_MADE_FROM_COMMENTS) and team.include(found.kind, found.value))
    ]


def reviews_of(tx: Transaction, conversation_ids: Iterable[str]) -> dict[str, list[Review]]:
    """Each conversation's reviews: one for each queue that holds it, oldest queue first."""
    reviews = defaultdict(list)
    for queue, items in items_for(tx, conversation_ids):
        for conversation_id, review in reviews_in(tx, queue, items).items():
            reviews[conversation_id].append(review)
    return dict(reviews)


def reviews_in(tx: Transaction, queue: Queue, items: Sequence[Item]) -> dict[str, Review]:
    """The reviews of these items, by conversation id."""
    only = items[0] if len(items) == 1 else None
    history, resolved = defaultdict(list), defaultdict(list)
    for label in shown_labels(tx, queue, only):
        history[label.item_id].append(label.model_copy(update={"categories": label.all_categories}))
    for resolution in resolutions_of(tx, queue, only):
        resolved[resolution.item_id].append(resolution)
    return {
        item.conversation_id: Review.of(queue, history[item.id], resolved[item.id], item.reason)
        for item in items
    }


@kept(most=4)
def usual_wording(tx: Transaction, queue: Queue) -> UsualWording:
    """The wording of the queue's conversations that passed review."""
    reviews = reviews_in(tx, queue, items_of(tx, queue))
    passed = [each for each, review in reviews.items() if review.passed][:_MAX_USUAL_CONVERSATIONS]
    messages = (m for each in get_conversations(tx, passed).values() for m in each.messages)
    return UsualWording.of([m.content for m in messages if m.role == "assistant" and m.content])


def refuse_pasted_failures(
    tx: Transaction, lines: Mapping[str, str], origins: Mapping[str, frozenset[str]]
) -> None:
    """Refuse a reference that failed review anywhere, in a case with no conversation behind it.

    It reads every label, so call it in a read transaction, where that stalls nobody and is kept.
    """
    for case_id, line in lines.items():
        if case_id == RULES_ID or origins.get(case_id) or '"reference": ' not in line:
            continue
        case = Case.model_validate_json(line)
        has_reference = case.reference is not None and case.status != "retired"
        if has_reference and _failed_outputs(tx).has_reference_of(case):
            raise _failed_reference(case)


@kept(most=1)
def _failed_outputs(tx: Transaction) -> FailedOutputs:
    reviews = defaultdict(list)
    for queue in all_queues(tx):
        for conversation_id, review in reviews_in(tx, queue, items_of(tx, queue)).items():
            if review.failed or review.passed:
                reviews[conversation_id].append(review)
    found, ids = FailedOutputs(), list(reviews)
    for start in range(0, len(ids), _READ_AT_A_TIME):
        for each in get_conversations(tx, ids[start : start + _READ_AT_A_TIME]).values():
            found.add(each, reviews[each.id])
    return found


def _failed_reference(case: Case, fate: str = "failed review") -> Conflict:
    return Conflict(
        f"The reference of case {case.id} is a logged output that {fate}. "
        "Propose the case with the reply that should have been given, or with none."
    )


def refuse_pasted_changes(context: Context, changes: Sequence[Change]) -> None:
    origins = {change.case_id: change.origins for change in changes}
    with context.database.reading() as tx:
        refuse_pasted_failures(tx, {change.case_id: change.line for change in changes}, origins)


def refuse_failed_references(
    tx: Transaction, lines: Mapping[str, str], origins: Mapping[str, frozenset[str]]
) -> None:
    """Refuse a reference that failed review. It reads the labels, as a case can be edited."""
    derived = (Case.model_validate_json(lines[each]) for each in origins if each in lines)
    cases = [case for case in derived if case.reference is not None and case.status != "retired"]
    conversations = get_conversations(tx, {each for case in cases for each in origins[case.id]})
    reviews = reviews_of(tx, conversations)
    for case in cases:
        for origin in origins[case.id] & reviews.keys():
            logged = conversations[origin]
            if logged.is_comparison and expects_a_loser(case, logged, reviews[origin]):
                raise _failed_reference(case, "lost its comparison or failed review")
            if logged.is_comparison and is_no_longer_preferred(case, reviews[origin]):
                raise _failed_reference(case, "is no longer preferred, or lost its comparison")
            if not logged.is_comparison and expects_a_failure(case, logged, reviews[origin]):
                raise _failed_reference(case)


def refuse_comparisons(cases: Iterable[Case]) -> None:
    """Refuse an input with two sides, which an application would be sent as one conversation."""
    for case in cases:
        messages = listed_messages(case.input) or ()
        sides = [each.get("side") for each in messages if isinstance(each, dict)]
        if all(side in sides for side in SIDES):
            raise BadInput(
                f"The input of case {case.id} is a comparison of two runs. Give the messages of "
                "one, or promote the preferred reply from its queue."
            )


def refuse_bad_origins(context: Context, tx: Transaction, changes: Sequence[Change]) -> None:
    origins = {change.case_id: change.origins for change in changes if change.origins}
    behind = {each for ids in origins.values() for each in ids}
    erased, marked = erased_among(tx, behind), set(marked_among(tx, behind))
    for case_id, ids in origins.items():
        if ids & erased:
            raise Conflict(f"Case {case_id} comes from an erased conversation. Leave it out.")
        if ids & marked:
            raise Conflict(
                f"Case {case_id} comes from a conversation with text marked as personal. "
                "Decide the mark on the Privacy screen first."
            )
    _refuse_removed_text(context, tx, changes, behind)
    refuse_failed_references(tx, {change.case_id: change.line for change in changes}, origins)


def _refuse_removed_text(
    context: Context, tx: Transaction, changes: Sequence[Change], behind: Collection[str]
) -> None:
    """Refuse text that a confirmed mark removed. A file of cases may be older than the mark."""
    anywhere = removed_near(context.key, tx, behind, for_cases=True)
    for change in changes:
        if change.action in UNSCANNED_ACTIONS or not anywhere.value_in(change.line):
            continue
        if removed_near(context.key, tx, change.origins, for_cases=True).value_in(change.line):
            what = f"Case {change.case_id}" if change.case_id else "A rule of the set"
            raise Conflict(
                f"{what} quotes text that was marked as personal and removed. Take that out, or "
                "draft the case again from its conversation."
            )
