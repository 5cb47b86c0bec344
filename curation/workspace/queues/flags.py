"""Puts a bad conversation in the flagged queue, with the reason."""

from curation.errors import BadInput, NotAllowed
from curation.logs.files.json_values import storable
from curation.logs.files.locations import InputFile
from curation.logs.options import ReadOptions
from curation.logs.reader import read_logs, read_record
from curation.model.conversation import Origin, RawConversation, Rejection
from curation.model.digests import keyed_digest
from curation.model.queue import FLAGGED_QUEUE, Queue, QueuePlan, SampledItem
from curation.model.record import Record
from curation.model.sampling import ReportRejection, ignore_rejection
from curation.sampling.catalog.identity import ERASED, check_source, identify
from curation.store.access.people import register_person
from curation.store.conversations.records import get_conversation, with_text
from curation.store.db.schema import Transaction
from curation.store.queues.flags import add_flag, set_reason, was_flagged
from curation.store.queues.records import add_items, find_item, find_queue
from curation.workspace.conversations.ingest import IncomingRecord, IngestedRecord, Ingestion
from curation.workspace.core.context import Context, needs
from curation.workspace.queues.new_queue import NewQueue, store_queue
from curation.workspace.redaction.removed_text import removed_near
from curation.workspace.review.rubrics import load_rubric

LONGEST_REASON = 2_000
LARGEST_FLAG = 2 * 1024 * 1024  # Bytes of one request.


class FlagReceipt(Record):
    """The result of a flag. `added` is false if it was flagged for the same reason before."""

    id: str
    queue: str
    added: bool


MAX_FLAGGED_AT_ONCE = 100

# Past this length, further flags are recorded, but their reasons are not added to the item.
_LONGEST_REASONS = 4 * LONGEST_REASON


@needs("reporter")
def flag_conversation(
    context: Context, conversation: object, reason: str, *, source: str = ""
) -> FlagReceipt:
    """Redact and queue one conversation, given as a record of any log format."""
    raw = read_record(conversation, ReadOptions(), Origin(file="The flag", line=1))
    return _flag_raw(context, raw, reason, source)


@needs("reporter")
def flag_file(
    context: Context,
    file: InputFile,
    reason: str,
    options: ReadOptions,
    *,
    source: str = "",
    on_rejection: ReportRejection = ignore_rejection,
) -> list[FlagReceipt]:
    """Flag each conversation of a small file. An erased one is rejected, and the rest go on."""
    _checked(reason)
    raws: list[RawConversation] = []
    for found in read_logs([file], options):
        if isinstance(found, Rejection):
            on_rejection(found)
        elif len(raws) == MAX_FLAGGED_AT_ONCE:
            raise BadInput(
                f"{file.name} holds more than {MAX_FLAGGED_AT_ONCE} conversations. "
                "To review a whole log, use `goldsift queue create`."
            )
        else:
            raws.append(found)
    receipts = []
    for raw in raws:
        try:
            receipts.append(_flag_raw(context, raw, reason, source))
        except NotAllowed:
            on_rejection(Rejection(origin=raw.origin, cause=ERASED))
    return receipts


@needs("reporter")
def flag_stored(context: Context, conversation_id: str, reason: str) -> FlagReceipt:
    reason, conversation_id = _checked(reason), storable(conversation_id)
    with context.database.reading() as tx:
        conversation = get_conversation(tx, conversation_id)
        if was_flagged(tx, conversation_id, _reason_hash(context, reason)):
            return FlagReceipt(id=conversation_id, queue=FLAGGED_QUEUE, added=False)
    (redacted,) = context.redactor.redact_texts([reason], after=conversation)
    with context.database.writing() as tx:
        if not with_text(tx, [conversation_id]):
            raise _erased()
        return _queue_flag(context, tx, conversation_id, reason, redacted)


def _flag_raw(context: Context, raw: RawConversation, reason: str, source: str) -> FlagReceipt:
    def refuse(_rejection: Rejection) -> None:
        raise _erased()

    check_source(source)
    reason, record = _checked(reason), IncomingRecord(raw, identify(context.key, source, raw))
    stored: list[IngestedRecord] = []
    ingestion = Ingestion(context, source, lambda _, found: stored.append(found), refuse)
    is_new = bool(ingestion.deduplicate([record]))
    with context.database.reading() as tx:
        if stored and was_flagged(tx, stored[0].id, _reason_hash(context, reason)):
            return FlagReceipt(id=stored[0].id, queue=FLAGGED_QUEUE, added=False)
    # Redact both even if it is stored: only its raw text shows what is personal in the reason.
    conversation, (redacted,) = context.redactor.redact_with_notes(raw, [reason])
    if is_new:
        ingestion.hold(record, conversation)
    with context.database.writing() as tx:
        ingestion.flush(tx)
        if not with_text(tx, [stored[0].id]):
            raise _erased()
        return _queue_flag(context, tx, stored[0].id, reason, redacted)


def _queue_flag(
    context: Context, tx: Transaction, conversation_id: str, reason: str, redacted: str
) -> FlagReceipt:
    reason_hash = _reason_hash(context, reason)
    redacted = removed_near(context.key, tx, [conversation_id]).removed_from_text(redacted)
    if added := not was_flagged(tx, conversation_id, reason_hash):
        by = register_person(tx, context.actor)
        add_flag(tx, conversation_id, reason_hash, by=by, at=context.now())
        queue = _flagged_queue(context, tx)
        item = find_item(tx, queue, conversation_id)
        if item is None:
            add_items(tx, queue, [SampledItem(conversation_id=conversation_id, reason=redacted)])
        elif len(item.reason) < _LONGEST_REASONS:
            set_reason(tx, item, f"{item.reason}\n\n{redacted}")
    return FlagReceipt(id=conversation_id, queue=FLAGGED_QUEUE, added=added)


def _flagged_queue(context: Context, tx: Transaction) -> Queue:
    if queue := find_queue(tx, FLAGGED_QUEUE):
        return queue
    plan = QueuePlan(name=FLAGGED_QUEUE)
    return store_queue(context, tx, NewQueue(plan, load_rubric(context, plan.rubric), "flagged"))


def _checked(reason: str) -> str:
    if not 0 < len(reason.strip()) <= LONGEST_REASON:
        raise BadInput(f"A flag needs a reason of 1 to {LONGEST_REASON:,} characters.")
    return str(storable(reason.strip()))


def _reason_hash(context: Context, reason: str) -> str:
    return keyed_digest(context.key, "flag reason", reason)


def _erased() -> NotAllowed:
    return NotAllowed(f"The conversation was not flagged: {ERASED}.")
