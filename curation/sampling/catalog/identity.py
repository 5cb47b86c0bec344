"""What tells conversations apart, and the keyed hashes that are noted before redaction."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct

from curation.errors import BadInput
from curation.logs.normalize.conversations import LightConversation
from curation.model.conversation import Provenance, RawConversation, Split, Transcript
from curation.model.digests import growing_digests, keyed_digest
from curation.model.rubric import KEY_PATTERN
from curation.sampling.catalog.end_users import end_user_in

ERASED = "it was erased from this workspace, so it cannot be added again"

_DIGEST_ID = re.compile(r"gs-([0-9a-f]{16})")
_VARIANT_DIGITS = 12
_LOTS = hashlib.blake2b(digest_size=8)


class Identity(Struct, frozen=True, gc=False):
    """The hashes that tell a conversation from others.

    `occurrence` covers the id, messages and time. `thread_hash` is set if the log names a thread.
    """

    source_id: str | None
    source_id_hash: str | None
    content_hash: str
    subject_hash: str | None
    occurrence: int
    thread_hash: str | None = None


def output_hash(key: bytes, content: str) -> str:
    return keyed_digest(key, "output", content)


def subject_hash(key: bytes, subject: str) -> str:
    """Hash an end user's id, ignoring letter case."""
    return spelling_hash(key, subject.strip().casefold())


def spelling_hash(key: bytes, subject: str) -> str:
    """Hash an end user's id exactly as spelled, as revision 0003 and earlier did."""
    return keyed_digest(key, "subject", subject)


def source_id_hash(key: bytes, source_id: str) -> str:
    """Hash an id that includes its source's name, as in `shop:17`."""
    return keyed_digest(key, "source id", source_id)


def content_hash(key: bytes, transcript: Transcript | LightConversation) -> str:
    """Hash the messages, without the ids of tool calls, which readers may have made up."""
    return keyed_digest(key, "content", _joined(transcript.messages))


def earlier_content_hashes(key: bytes, transcript: Transcript | LightConversation) -> Iterator[str]:
    """Yield the content hash that the conversation had after each earlier message."""
    earlier = enumerate(transcript.messages[:-1])
    pieces = ("\0" * bool(place) + _joined([message]) for place, message in earlier)
    return growing_digests(key, "content", pieces)


def _joined(messages: Iterable[Any]) -> str:
    fields: list[str] = []
    for message in messages:
        fields.append(f"{message.role} {message.side}" if message.side else message.role)
        fields.append(message.content)
        for call in message.tool_calls:
            fields += ("call", call.function.name, call.function.arguments)
    # The readers let no NUL through, so no text can pass for a boundary.
    return "\0".join(fields)


def identify(key: bytes, source: str, raw: RawConversation | LightConversation) -> Identity:
    source_id = None if raw.id is None else qualified(source, raw.id)
    content = content_hash(key, raw)
    if (subject := raw.subject) is None and (named := end_user_in(raw.metadata)):
        subject = None if named.startswith("<") else named  # An export has a placeholder there.
    return Identity(
        source_id,
        None if source_id is None else source_id_hash(key, source_id),
        content,
        None if subject is None else subject_hash(key, subject),
        occurrence_of(key, source, raw.id, content, raw.timestamp),
        keyed_digest(key, "thread", qualified(source, raw.thread)) if raw.thread else None,
    )


def occurrence_of(
    key: bytes, source: str, raw_id: str | None, content: str, timestamp: datetime | None
) -> int:
    time = timestamp.timestamp() if timestamp else ""
    return short(keyed_digest(key, "occurrence", f"{source}\0{raw_id or ''}\0{content}\0{time}"))


def occurrence_hash(occurrence: int) -> str:
    """Return the hash that blocks one record, but not its id or messages at another time."""
    return f"{occurrence:016x}"


def stored_identity(key: bytes, conversation_id: str, provenance: Provenance) -> Identity:
    """Rebuild a stored conversation's identity, as far as its id and provenance allow."""
    id_hash, content = provenance.source_id_hash, provenance.content_hash
    hashes = id_hash, content, provenance.subject_hash
    digest = _DIGEST_ID.fullmatch(conversation_id)
    if digest and id_hash != source_id_hash(key, conversation_id):
        return Identity(None, *hashes, int(digest[1], 16))
    source_id = conversation_id.removesuffix(f"~{content[:_VARIANT_DIGITS]}")
    return Identity(source_id, *hashes, short(id_hash or "0") ^ short(content))


def provenance_for(
    key: bytes, source: str, raw: RawConversation, identity: Identity, repeat: int
) -> Provenance:
    thread = qualified(source, raw.thread) if raw.thread else identity.source_id
    thread = thread or digest_id(identity, repeat)
    reply = raw.last_reply_index()
    return Provenance(
        source=source,
        source_id_hash=identity.source_id_hash,
        subject_hash=identity.subject_hash,
        thread_hash=keyed_digest(key, "thread", thread),
        content_hash=identity.content_hash,
        output_hash=None if reply is None else output_hash(key, raw.messages[reply].content),
        split=split_of(thread),
    )


def qualified(source: str, name: str) -> str:
    return f"{source}:{name}" if source else name


def check_source(source: str) -> None:
    if source and not re.fullmatch(KEY_PATTERN, source):
        raise BadInput("A source's name is one word of letters, digits, - and _, such as shop-eu.")


def digest_id(identity: Identity, repeat: int) -> str:
    """Make an id for a missing or personal one. `repeat` counts identical records before it."""
    return f"gs-{identity.occurrence ^ repeat:016x}"


def variant_id(identity: Identity) -> str:
    """Make an id for a conversation whose own id is already used for other messages."""
    return f"{identity.source_id}~{identity.content_hash[:_VARIANT_DIGITS]}"


def split_of(thread: str) -> Split:
    """Assign a thread to dev or, for two in three, to test. It is the same in every workspace."""
    return "dev" if lot_of(f"split\0{thread}") % 3 == 0 else "test"


def lot_of(text: str) -> int:
    """Hash a text without the workspace's key. A guess can confirm it, so never store it."""
    hasher = _LOTS.copy()
    hasher.update(text.encode("utf-8", "surrogatepass"))
    return int.from_bytes(hasher.digest())


def short(keyed_hash: str) -> int:
    """Return a hash's first 64 bits, which is how the catalog holds it."""
    return int(keyed_hash[:16], 16)
