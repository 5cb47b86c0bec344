"""Redacted conversations, with what was noted about each before redaction.

Erasure by age can leave a row without its text, for the answers that point at it. Only
`provenance_of` and `openings_of` still know such a conversation.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from curation.errors import NotFound
from curation.model.conversation import Conversation, Provenance, Transcript
from curation.model.privacy import ERASED_TEXT
from curation.model.redaction_settings import EDITION, RedactionSettings
from curation.model.search_text import search_text
from curation.store.db.compiled import Compiled, Row
from curation.store.db.schema import Transaction, UtcTime, batches, metadata, rows_among

_OPENING_LENGTH = 160

redaction_settings = sa.Table(
    "redaction_settings",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("settings", sa.JSON, nullable=False),
)

conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("source_id_hash", sa.Text, index=True),
    sa.Column("subject_hash", sa.Text, index=True),
    sa.Column("thread_hash", sa.Text, nullable=False, index=True),
    sa.Column("content_hash", sa.Text, nullable=False, index=True),
    sa.Column("output_hash", sa.Text),
    sa.Column("split", sa.Text, nullable=False),
    sa.Column("timestamp", UtcTime),
    sa.Column("stored_at", UtcTime, nullable=False),
    sa.Column("redacted_under", sa.ForeignKey(redaction_settings.c.digest), nullable=False),
    sa.Column("erased_at", UtcTime),
    # The long columns come last, so that SQLite reads the others without paging through them.
    sa.Column("opening", sa.Text, nullable=False),
    sa.Column("metadata", sa.JSON, nullable=False),
    sa.Column("transcript", sa.JSON, nullable=False),
    sa.Column("search_text", sa.Text, nullable=False),
    # Counting them would otherwise read every page of the table.
    sa.Index(None, "redacted_under", "erased_at"),
)

HAS_TEXT = conversations.c.erased_at.is_(None)

_CONTENT = sa.select(*conversations.c["id", "timestamp", "metadata", "transcript"]).where(HAS_TEXT)
_HAS_ID = conversations.c.id == sa.bindparam("id")
_CONTENT_BY_ID = Compiled(_CONTENT.where(_HAS_ID))
_HAS_TEXT_BY_ID = Compiled(sa.select(conversations.c.id).where(HAS_TEXT, _HAS_ID))


def add_conversations(
    tx: Transaction,
    new: Sequence[tuple[Conversation, Provenance]],
    *,
    settings: RedactionSettings,
    at: datetime,
) -> None:
    if not new:
        return
    shared = {"redacted_under": _record_settings(tx, settings), "stored_at": at}
    rows = [
        {"id": each.id, "timestamp": each.timestamp}
        | _text_columns(each)
        | provenance.model_dump()
        | shared
        for each, provenance in new
    ]
    tx.execute(conversations.insert(), rows)


def replace_text(
    tx: Transaction, conversation: Conversation, *, settings: RedactionSettings | None = None
) -> None:
    """Replace a conversation's text, as only marks, stricter settings and allowed words may."""
    values = _text_columns(conversation)
    if settings:
        values["redacted_under"] = _record_settings(tx, settings)
    tx.execute(conversations.update().where(conversations.c.id == conversation.id).values(values))


def note_end_users(tx: Transaction, hashes: Mapping[str, str]) -> None:
    """Store the end user's hash for each of these conversations that has none yet."""
    update = conversations.update().where(conversations.c.subject_hash.is_(None))
    for name, subject_hash in hashes.items():
        tx.execute(update.where(conversations.c.id == name).values(subject_hash=subject_hash))


def erase_text(tx: Transaction, ids: Iterable[str], at: datetime) -> None:
    empty = _text_columns(Conversation(id="", messages=())) | {"opening": ERASED_TEXT}
    update = conversations.update().where(HAS_TEXT).values(**empty, erased_at=at)
    for batch in batches(ids):
        tx.execute(update.where(conversations.c.id.in_(batch)))


def with_text(tx: Transaction, ids: Iterable[str]) -> set[str]:
    """Return those of `ids` whose text has not been erased."""
    return {row.id for row in _rows_for(tx, sa.select(conversations.c.id).where(HAS_TEXT), ids)}


def has_text(tx: Transaction, conversation_id: str) -> bool:
    return bool(_HAS_TEXT_BY_ID.rows(tx, id=conversation_id))


def get_conversation(tx: Transaction, conversation_id: str) -> Conversation:
    row = next(iter(_CONTENT_BY_ID.rows(tx, id=conversation_id)), None)
    if row is None and provenance_of(tx, [conversation_id]):
        raise NotFound("That conversation was erased for its age. Only its answers are left.")
    if row is None:
        raise NotFound("No stored conversation has that id. It is mistyped, or it was erased.")
    return _conversation(row)


def get_conversations(tx: Transaction, ids: Iterable[str]) -> dict[str, Conversation]:
    return {row.id: _conversation(row) for row in _rows_for(tx, _CONTENT, ids)}


def openings_of(tx: Transaction, ids: Iterable[str]) -> dict[str, str]:
    """Return the start of each conversation's first user message, for lists."""
    query = sa.select(conversations.c.id, conversations.c.opening)
    return {row.id: row.opening for row in _rows_for(tx, query, ids)}


def ids_opening_like(tx: Transaction, others: Iterable[Transcript]) -> set[str]:
    """Find the conversations whose first user message starts like that of one of `others`."""
    query, openings = sa.select(conversations.c.id).where(HAS_TEXT), set(map(_opening, others))
    return {row.id for row in rows_among(tx, query, conversations.c.opening, openings - {""})}


def metadata_of_all(tx: Transaction) -> Iterator[tuple[str, str | None, dict[str, Any]]]:
    """Yield each conversation's id, end user's hash and metadata."""
    query = sa.select(*conversations.c["id", "subject_hash", "metadata"]).where(HAS_TEXT)
    rows = tx.execute(query.execution_options(yield_per=1000))
    return ((row.id, row.subject_hash, row.metadata) for row in rows)


def count_conversations(tx: Transaction) -> int:
    return tx.execute(sa.select(sa.func.count()).where(HAS_TEXT)).scalar_one()


def count_by_settings(tx: Transaction) -> list[tuple[str, dict[str, Any], int]]:
    """List the redaction settings in use, each with its digest and its number of conversations."""
    under = conversations.c.redacted_under
    counts = tx.execute(sa.select(under, sa.func.count()).where(HAS_TEXT).group_by(under))
    recorded = {row.digest: row.settings for row in tx.execute(sa.select(redaction_settings))}
    return [(digest, recorded[digest], count) for digest, count in sorted(counts)]


def ids_not_under(tx: Transaction, digest: str) -> list[str]:
    query = sa.select(conversations.c.id).where(HAS_TEXT, conversations.c.redacted_under != digest)
    return list(tx.scalars(query.order_by(conversations.c.number)))


def provenance_of(tx: Transaction, ids: Iterable[str]) -> dict[str, Provenance]:
    fields = tuple(Provenance.model_fields)
    query = sa.select(conversations.c.id, *conversations.c[fields])
    return {
        row.id: Provenance.model_validate(dict(zip(fields, row[1:], strict=True)))
        for row in _rows_for(tx, query, ids)
    }


def _rows_for(tx: Transaction, query: sa.Select[Any], ids: Iterable[str]) -> Iterator[sa.Row[Any]]:
    return rows_among(tx, query.order_by(conversations.c.id), conversations.c.id, ids)


def _conversation(row: Row) -> Conversation:
    name, timestamp, noted, transcript = row
    return Conversation(id=name, timestamp=timestamp, metadata=noted, **transcript)


def _text_columns(conversation: Conversation) -> dict[str, Any]:
    transcript = conversation.transcript_json()
    return {
        "opening": _opening(conversation),
        "metadata": conversation.metadata,
        "transcript": transcript,
        "search_text": search_text(transcript),
    }


def _opening(transcript: Transcript) -> str:
    asked = (message.content for message in transcript.messages if message.role == "user")
    return " ".join(next(asked, "").split())[:_OPENING_LENGTH]


def _record_settings(tx: Transaction, settings: RedactionSettings) -> str:
    digest = settings.digest()
    known = sa.select(redaction_settings.c.digest).where(redaction_settings.c.digest == digest)
    if tx.scalar(known) is None:
        # The always-remove words and deny lists are themselves what must not be stored.
        left_out = {"model_folder", "allow_languages", "always_remove", "recognizer_files"}
        kept = settings.model_dump(mode="json", exclude=left_out)
        kept |= {"always_remove_count": len(settings.always_remove), "edition": EDITION}
        tx.execute(redaction_settings.insert().values(digest=digest, settings=kept))
    return digest


class StoredId(NamedTuple):
    id: str
    source: str
    source_id_hash: str | None
    output_hash: str | None


def known_ids(
    tx: Transaction, ids: Collection[str], source_id_hashes: Collection[str]
) -> list[StoredId]:
    """Find the conversations that have one of these ids, or had one of them in their source."""
    query = sa.select(*conversations.c[StoredId._fields]).where(HAS_TEXT)
    query = query.order_by(conversations.c.number)
    wanted = ((conversations.c.id, ids), (conversations.c.source_id_hash, source_id_hashes))
    found = (
        StoredId(*row) for column, values in wanted for row in rows_among(tx, query, column, values)
    )
    return list(dict.fromkeys(found))
