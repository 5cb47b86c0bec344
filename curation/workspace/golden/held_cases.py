"""Approved cases that quote marked text. They stay out of releases and queues until it is decided.

Before a curator has confirmed it, a mark holds only the cases of its own conversation. So one
reviewer who marks a common word cannot empty a golden set.
"""

from collections.abc import Callable, Iterable, Sequence

from curation.errors import Conflict
from curation.golden.case import Case
from curation.model.plurals import counted, some_of
from curation.model.proposal import RULES_ID, CaseRevision, GoldenSet
from curation.redaction.marks.fingerprints import Fingerprints
from curation.redaction.marks.marked_values import ConversationText, MarkedValue
from curation.store.db.schema import Transaction
from curation.store.golden.cases import origins_of, released_now, revisions_by_id
from curation.store.golden.proposals import find_set
from curation.store.privacy.case_erasure import changes_with_text, erased_among
from curation.store.privacy.marks import waiting_marks
from curation.store.privacy.removed_values import add_removed_values, referred_values
from curation.workspace.core.context import Context
from curation.workspace.redaction.hidden_text import unhidden, value_of
from curation.workspace.redaction.removed_text import removed_near


def held_among(
    key: bytes, tx: Transaction, golden_set: GoldenSet, revision_ids: Iterable[int]
) -> list[CaseRevision]:
    marks, referred = waiting_marks(tx), referred_text(key, tx)
    if not (marks or referred):
        return []
    origins, values = origins_of(tx, golden_set), dict[str, list[MarkedValue]]()
    behind = set[str]().union(*origins.values())
    for mark in (each for each in marks if each.conversation_id in behind):
        value = value_of(mark, ConversationText(unhidden(tx, mark.conversation_id)))
        values.setdefault(mark.conversation_id, []).append(value)
    if not (values or referred):
        return []

    def is_held(case_id: str, line: str) -> bool:
        own = (value for each in origins.get(case_id, ()) for value in values.get(each, ()))
        return any(value.occurs_in(line) for value in own) or bool(referred.value_in(line))

    revisions = revisions_by_id(tx, revision_ids)
    return [each for each in revisions if each.line and is_held(each.case_id, each.line)]


def why_unsendable(context: Context, set_name: str) -> Callable[[Case], str]:
    """A test of whether a case, approved or not, may be sent to a model at that moment."""
    with context.database.reading() as tx:
        golden_set = find_set(tx, set_name)
        origins = origins_of(tx, golden_set) if golden_set else {}

    def why(case: Case) -> str:
        own = {case.source.conversation} if case.source.conversation else set()
        own = own.union(*(origins.get(each, ()) for each in (case.id, case.source.parent) if each))
        line = case.as_line()
        with context.database.reading() as tx:
            if erased_among(tx, own):
                return "the case comes from an erased conversation"
            marks = (each for each in waiting_marks(tx) if each.conversation_id in own)
            values = (value_of(m, ConversationText(unhidden(tx, m.conversation_id))) for m in marks)
            is_marked = (
                any(value.occurs_in(line) for value in values)
                or referred_text(context.key, tx).value_in(line)
                or removed_near(context.key, tx, own, for_cases=True).value_in(line)
            )
        return "the case quotes text that was marked as personal" if is_marked else ""

    return why


def releasable(key: bytes, tx: Transaction, golden_set: GoldenSet) -> tuple[list[int], list[str]]:
    """The ids of the revisions that a release made now would hold, and the cases held out of it."""
    current = released_now(tx, golden_set)
    held = {each.id: each.case_id for each in held_among(key, tx, golden_set, current)}
    return [each for each in current if each not in held], sorted(held.values())


def refuse_held_rules(held: Iterable[str]) -> None:
    """Refuse to release while the set's rules are held, since its shared checks would be lost."""
    if RULES_ID in held:
        raise Conflict(
            "The set's rules quote text that was confirmed as personal. Propose rules without it."
        )


def end_needless_holds(key: bytes, tx: Transaction) -> None:
    """End the holds if an erasure has removed their marks and all the cases that they held."""
    if not (referred := referred_text(key, tx)) or any(m.decided_by for m in waiting_marks(tx)):
        return
    if not [change for change, line in changes_with_text(tx) if referred.value_in(line)]:
        add_removed_values(tx, (each._replace(how="confirmed") for each in referred_values(tx)))


def referred_text(key: bytes, tx: Transaction) -> Fingerprints:
    """The values that a curator confirmed as personal, and that await an admin's decision."""
    return Fingerprints(key, (each.fingerprint for each in referred_values(tx)))


def held_out(cases: Sequence[str]) -> str:
    return (
        f"{counted(len(cases), 'case')} held out of releases until marked text is decided on the "
        f"Privacy screen: {some_of([each or 'the rules' for each in cases], 10)}."
    )
