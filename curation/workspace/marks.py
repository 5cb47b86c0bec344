"""Mending what redaction missed: a reviewer marks it, and a curator confirms or dismisses."""

from collections.abc import Collection, Iterator
from typing import Literal

from curation.errors import BadInput, Conflict, NotAllowed
from curation.golden.sealing import MANIFEST_FILE
from curation.logs.json_values import storable
from curation.model.conversation import Conversation
from curation.model.privacy import LONGEST_MARK, Mark, MarkReach, Mended, PendingMark
from curation.model.progress import ReportProgress, unreported
from curation.redaction.marked import MarkedValue, Reading, next_placeholder
from curation.store.case_erasure import changes_with_text
from curation.store.conversations import get_conversation, get_conversations, replace_text
from curation.store.drawing import stored_ids
from curation.store.marks import add_mark, close_mark, get_mark, marked_among, waiting_marks
from curation.store.people import register_person
from curation.store.proposals import all_sets
from curation.store.queues import get_item
from curation.store.remarks import (
    drop_cached_replies,
    judges_shown,
    reasons_given_by,
    remarks_about,
    rewrite_remark,
)
from curation.store.run_erasure import derived_conversations, erase_runs, rewrite_runs
from curation.store.schema import Transaction, batches
from curation.store.stratum_names import strata_of
from curation.workspace.backups.upgrading import forget_deleted
from curation.workspace.case_erasure import erase_quoting_cases, remove_from_golden
from curation.workspace.context import Context, needs
from curation.workspace.desk import admitted_queue
from curation.workspace.hiding import uncovered, unhidden, value_of
from curation.workspace.releasing import RELEASES_FOLDER
from curation.workspace.stratum_names import rewrite_strata

ApprovedCases = Literal["erase", "keep"]

_IN_ONE_WRITE = 50


@needs("reviewer")
def mark_personal(
    context: Context, conversation_id: str, text: str, *, queue: str | None = None
) -> int:
    """Hide the text from everyone until a curator decides. Returns the mark's id.

    A reviewer names the queue in which they read the conversation.
    """
    if len(text) > LONGEST_MARK:
        raise BadInput(f"Mark only the personal words: {LONGEST_MARK:,} characters at most.")
    conversation_id, text = storable(conversation_id), storable(text)
    with context.database.writing() as tx:
        if queue is not None:
            get_item(tx, admitted_queue(context, tx, storable(queue)), conversation_id)
        elif not context.actor.holds("curator"):
            raise NotAllowed("Name the queue in which you read this conversation.")
        with uncovered(context, tx, conversation_id) as values:
            parts = _readable(context, get_conversation(tx, conversation_id)).selected(text)
            if not parts:
                raise BadInput(
                    "That text is not in the stored conversation. Select just the personal "
                    "words, or reload the page: someone may have removed them already."
                )
            same = [known for known, value in values.items() if value.parts == parts]
            mark = get_mark(tx, same[0]) if same else _new_mark(context, tx, conversation_id)
            values[mark.id] = MarkedValue(parts, mark.placeholder)
    return mark.id


@needs("curator")
def pending_marks(context: Context, most: int | None = None) -> tuple[int, list[PendingMark]]:
    """How many wait, and the oldest of them with the text that they hide."""
    with context.database.reading() as tx:
        waiting = waiting_marks(tx)
        return len(waiting), [_shown(tx, mark) for mark in waiting[:most]]


@needs("curator")
def reach_of_mark(
    context: Context,
    mark_id: int,
    *,
    everywhere: bool = False,
    progress: ReportProgress = unreported,
) -> MarkReach:
    """With `everywhere`, it reads every stored conversation."""
    with context.database.reading() as tx:
        mark, value = _waiting(tx, mark_id)
    others = set(_holders(context, value, progress) if everywhere else ()) - {mark.conversation_id}
    cases, releases = _frozen_quotes(context, value)
    return MarkReach(other_conversations=len(others), cases=cases, releases=releases)


@needs("curator")
def dismiss_mark(context: Context, mark_id: int) -> None:
    """The text comes back as it was."""
    with context.database.writing() as tx:
        mark, _ = _waiting(tx, mark_id)
        with uncovered(context, tx, mark.conversation_id):
            by = register_person(tx, context.actor)
            close_mark(tx, mark, "dismissed", by=by, at=context.now())


@needs("curator")
def confirm_mark(
    context: Context,
    mark_id: int,
    *,
    everywhere: bool = False,
    approved_cases: ApprovedCases | None = None,
    progress: ReportProgress = unreported,
) -> Mended:
    """Remove the value for good from its conversation, or from all, and from what quotes it.

    The mark's own conversation comes last, so after a crash it still waits and knows the value.
    """
    with context.database.reading() as tx:
        was_confirmed = get_mark(tx, mark_id).outcome == "confirmed"
    if was_confirmed:
        forget_deleted(context)  # That run may have been cut off before this, its last step.
    with context.database.reading() as tx:
        mark, value = _waiting(tx, mark_id)
    erased, left = _mend_golden(context, value, approved_cases)
    with context.database.writing() as tx:
        erase_runs(tx, (), erased)
        rewrite_runs(tx, value.removed_from_text)
        among = (
            None if everywhere else derived_conversations(tx, [mark.conversation_id], erased + left)
        )
    found = _holders(context, value, progress, among)
    ids = [*(each for each in found if each != mark.conversation_id), mark.conversation_id]
    notes = 0
    for batch in batches(ids, _IN_ONE_WRITE):
        with context.database.writing() as tx:
            notes += _remove(context, tx, batch, value, mark)
    return Mended(
        conversations=len(ids),
        notes=notes,
        cases_erased=erased,
        cases_left=left,
        ids_left=tuple(each for each in ids if value.occurs_in(each)),
        files_cleared=forget_deleted(context),
    )


def _readable(context: Context, conversation: Conversation) -> Reading:
    """A reviewer could otherwise learn a logged score by trying to mark each guess."""
    if context.actor.holds("curator"):
        return Reading(conversation)
    return Reading(conversation.model_copy(update={"metadata": {}}))


def _new_mark(context: Context, tx: Transaction, conversation_id: str) -> Mark:
    placeholder = _free_placeholder(tx, conversation_id)
    by = register_person(tx, context.actor)
    return add_mark(tx, conversation_id, placeholder, by=by, at=context.now())


def _free_placeholder(tx: Transaction, conversation_id: str) -> str:
    taken = [remark.text for remark in remarks_about(tx, [conversation_id])]
    taken += [mark.placeholder for mark in waiting_marks(tx, conversation_id)]
    return next_placeholder([get_conversation(tx, conversation_id), *taken])


def _shown(tx: Transaction, mark: Mark) -> PendingMark:
    reading = Reading(unhidden(tx, mark.conversation_id))
    return PendingMark(
        **mark.model_dump(include={"id", "conversation_id", "marked_by", "marked_at"}),
        values=reading.at(mark.places),
        excerpt=reading.around(mark.places[0]),
        times=len(mark.places),
    )


def _waiting(tx: Transaction, mark_id: int) -> tuple[Mark, MarkedValue]:
    mark = get_mark(tx, mark_id)
    if mark.outcome:
        raise Conflict(f"{mark.decided_by} has already {mark.outcome} mark {mark.id}.")
    return mark, value_of(mark, Reading(unhidden(tx, mark.conversation_id)))


def _holders(
    context: Context,
    value: MarkedValue,
    progress: ReportProgress,
    among: Collection[str] | None = None,
) -> Iterator[str]:
    """The conversations that hold the value, or whose remarks do."""
    with context.database.reading() as tx:
        ids = stored_ids(tx) if among is None else sorted(among)
    for number, batch in enumerate(batches(ids, 200)):
        progress("Searching conversations", number * 200, len(ids))
        with context.database.reading() as tx:
            stored = get_conversations(tx, batch)
            stored |= {each: unhidden(tx, each) for each in marked_among(tx, batch)}
            remarks = remarks_about(tx, batch)
        quoted = {each.conversation_id for each in remarks if value.occurs_in(each.text)}
        yield from (name for name in stored if name in quoted or value.occurs_in(stored[name]))


def _remove(
    context: Context, tx: Transaction, ids: Collection[str], value: MarkedValue, mark: Mark
) -> int:
    """Says how many remarks changed."""
    notes = 0
    for name in get_conversations(tx, ids):
        is_own = name == mark.conversation_id
        here = value if is_own else MarkedValue(value.parts, _free_placeholder(tx, name))
        notes += _remove_from(context, tx, name, here, conversation_too=True)
    reasons = reasons_given_by(tx, judges_shown(tx, ids))
    quoting = {each.conversation_id for each in reasons if value.occurs_in(each.text)}
    for name in quoting | marked_among(tx, {each.conversation_id for each in reasons}):
        notes += _remove_from(context, tx, name, value, conversation_too=False)
    rewrite_strata(tx, value.removed_from_text, {queue for queue, _ in strata_of(tx, ids)})
    return notes


def _remove_from(
    context: Context, tx: Transaction, name: str, value: MarkedValue, *, conversation_too: bool
) -> int:
    with uncovered(context, tx, name) as waiting:
        if conversation_too:
            reading = Reading(conversation := get_conversation(tx, name))
            waiting |= {known: each.surviving(value, reading) for known, each in waiting.items()}
            replace_text(tx, value.removed_from(conversation))
        quoting = [each for each in remarks_about(tx, [name]) if value.occurs_in(each.text)]
        for remark in quoting:
            rewrite_remark(tx, remark, value.removed_from_text(remark.text))
    drop_cached_replies(tx, [name])
    return len(quoting)


def _mend_golden(
    context: Context, value: MarkedValue, approved_cases: ApprovedCases | None
) -> tuple[tuple[tuple[str, str], ...], tuple[tuple[str, str], ...]]:
    """The approved cases that were erased, and those that still quote the value."""
    cases, releases = _frozen_quotes(context, value)
    if (cases or releases) and approved_cases is None:
        raise Conflict(
            "Approved cases or releases quote this text, and only erasure can change them. "
            "Say whether to erase or keep them, with --approved-cases."
        )
    erasing = approved_cases == "erase" and bool(cases or releases)
    if erasing and not context.actor.holds("admin"):
        raise NotAllowed("Only an admin can erase approved cases. Ask one to confirm this mark.")
    remove_from_golden(context, value.removed_from_text)
    if not erasing:
        return (), cases
    erased = tuple(erase_quoting_cases(context, value.removed_from_text).cases)
    return erased, tuple(each for each in cases if each not in erased)


def _frozen_quotes(
    context: Context, value: MarkedValue
) -> tuple[tuple[tuple[str, str], ...], tuple[str, ...]]:
    """Approved cases, and releases whose manifest has it in a reason or a judge's example."""
    with context.database.reading() as tx:
        names = {each.id: each.name for each in all_sets(tx)}
        approved = ((change, line) for change, line in changes_with_text(tx) if change.approved)
        cases = {(names[c.set_id], c.case_id) for c, line in approved if value.occurs_in(line)}
    manifests = sorted((context.folder / RELEASES_FOLDER).glob(f"*/*/{MANIFEST_FILE}"))
    quoting = (each for each in manifests if value.occurs_in(each.read_text("utf-8", "replace")))
    return tuple(sorted(cases)), tuple(str(each.parent) for each in quoting)
