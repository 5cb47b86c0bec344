"""Importing and exporting labels as answers tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from curation.errors import BadInput, Conflict
from curation.logs.answer_tables import read_answers
from curation.logs.files.locations import InputFile
from curation.model.counted_labels import blind_labels, can_be_blind_in, current_labels
from curation.model.people import Actor
from curation.model.plurals import counted
from curation.model.queue import Item, Queue
from curation.model.record import Record
from curation.model.rubric_answers import SKIPPED, AnswerRow
from curation.review.label_rows import TableLabel, labels_in, rows_of
from curation.store.access.people import recorded_name, register_person
from curation.store.conversations.records import get_conversations
from curation.store.db.schema import Transaction
from curation.store.queues.records import get_queue, items_of
from curation.store.review.assignments import assign
from curation.store.review.labels import append_label, label_history, was_exposed
from curation.store.review.rubrics import comparable_digests, respellings
from curation.workspace.core.audit_events import record_export
from curation.workspace.core.context import Context, needs
from curation.workspace.redaction.written_text import redact_written
from curation.workspace.review.blindness import note_exposure
from curation.workspace.review.labels import category_ids, storable_category_name


class LabelImport(Record):
    """What an import did. `added` and `duplicate` count labels, and the other fields count rows."""

    read: int
    added: int
    duplicate: int
    rows_for_other_items: int
    rows_for_other_questions: int
    blank_rows: int = 0


@needs("curator")
def export_labels(context: Context, queue_name: str) -> list[AnswerRow]:
    """Export a queue's labels. The person is then no longer blind to items others answered."""
    with context.database.reading() as tx:
        queue = get_queue(tx, queue_name)
        rows = rows_of(queue, label_history(tx, queue))
        me = recorded_name(tx, context.actor.name)
    record_export(context, "export.labels", queue.name, counted(len(rows), "row"))
    note_exposure(
        context, {row.item_id for row in rows if row.rater != me and row.answer != SKIPPED}
    )
    return rows


@needs("curator")
def import_labels(
    context: Context, queue_name: str, file: InputFile, *, encoding: str | None = None
) -> LabelImport:
    rows = read_answers(file, encoding, blanks=True)
    # A blank is not stored as a skip, so that its item still waits for a review.
    answered = [row for row in rows if not row.blank]
    counts = import_label_rows(context, queue_name, answered, where=file.name)
    return counts.model_copy(update={"read": len(rows), "blank_rows": len(rows) - len(answered)})


@needs("curator")
def import_label_rows(
    context: Context, queue_name: str, rows: Sequence[AnswerRow], *, where: str = "The table"
) -> LabelImport:
    """Store all of the labels or none. Rows about other items or questions are only counted."""
    with context.database.reading() as tx:
        queue = get_queue(tx, queue_name)
        items = {item.conversation_id: item for item in items_of(tx, queue)}
        of_items = [row for row in rows if row.item_id in items]
        usable = [row for row in of_items if queue.rubric.rubric.question(row.question)]
        _check_rows_fit(tx, queue, of_items, usable, where)
        spelled = {q.key.casefold(): respellings(tx, q) for q in queue.questions}
    usable = [_respelled(row, spelled[row.question.casefold()]) for row in usable]
    labels = _redacted(context, labels_in(queue, usable, where=where))

    with context.database.writing() as tx:
        added = sum(
            _store(context, tx, queue, items[each.conversation_id], each) for each in labels
        )
    return LabelImport(
        read=len(rows),
        added=added,
        duplicate=len(labels) - added,
        rows_for_other_items=len(rows) - len(of_items),
        rows_for_other_questions=len(of_items) - len(usable),
    )


def _check_rows_fit(
    tx: Transaction, queue: Queue, of_items: list[AnswerRow], usable: list[AnswerRow], where: str
) -> None:
    if queue.closed_at:
        raise Conflict(f"The queue '{queue.name}' is closed. Reopen it to add labels.")
    if not of_items:
        raise BadInput(f"{where}: no item_id is that of an item in the queue '{queue.name}'.")
    if not usable:
        keys = ", ".join(question.key for question in queue.questions)
        raise BadInput(f"{where}: no row answers one of this queue's questions ({keys}).")
    same = {q.key.casefold(): comparable_digests(tx, q.digest()) for q in queue.questions}
    for row in usable:
        Actor.checked({"name": row.rater}, where=f"{where}, line {row.line}, rater")
        if row.question_digest and row.question_digest not in same[row.question.casefold()]:
            raise BadInput(
                f"{where}, line {row.line}: this answers another wording of '{row.question}' than "
                "the queue asks. If the change was a mere correction, declare it so in the rubric."
            )
        if row.scope and row.scope != queue.scope:
            raise BadInput(f"{where}, line {row.line}: this queue's scope is {queue.scope}.")


def _respelled(row: AnswerRow, spelled: dict[str, str]) -> AnswerRow:
    return row.model_copy(update={"answer": spelled[row.answer]}) if row.answer in spelled else row


def _redacted(context: Context, labels: list[TableLabel]) -> list[TableLabel]:
    with context.database.reading() as tx:
        about = get_conversations(
            tx, {each.conversation_id for each in labels if each.content.note}
        )
    names = {name for label in labels for name in label.content.categories}
    storable = {name: storable_category_name(context, name) for name in names}
    redacted = []
    for label in labels:
        # An old export must not bring back the notes on a conversation that was erased.
        conversation = about.get(label.conversation_id)
        written = label.content.note if conversation else ""
        [note] = redact_written(context, [written], conversation, comments=1)
        categories = tuple(storable[name] for name in label.content.categories)
        content = label.content.model_copy(update={"note": note, "categories": categories})
        redacted.append(replace(label, content=content))
    return redacted


def _store(context: Context, tx: Transaction, queue: Queue, item: Item, label: TableLabel) -> bool:
    """Store one imported label. Return False if it repeats what the rater has already said."""
    reviewer = register_person(tx, Actor(name=label.rater, simulated=context.actor.simulated))
    history = label_history(tx, queue, item=item, reviewer=reviewer)
    last_blind = next(iter(blind_labels(history)), None)
    # Whatever the table says, a change made after seeing the others' answers is not blind.
    revised_in_sight = bool(history) and was_exposed(tx, reviewer, item.conversation_id)
    blind = label.blind and can_be_blind_in(queue) and not revised_in_sight
    earlier = last_blind if blind else next(iter(current_labels(history)), None)
    if label.repeats(earlier) or (label.blind and label.repeats(last_blind)):
        return False
    content = label.on_top_of(earlier)
    status: Literal["answered", "skipped"] = "answered" if content.answers else "skipped"
    append_label(
        tx,
        queue,
        item,
        content,
        reviewer=reviewer,
        status=status,
        blind=blind,
        category_ids=category_ids(context, tx, content.categories),
        at=context.now(),
        imported_by=register_person(tx, context.actor),
    )
    assign(tx, item, reviewer, status)
    return True
