"""The keyed hashes of the erasure blocklist, which keeps erased conversations out.

Many people send exactly the same messages, so messages are blocked only together with something
else that the erased conversation had: its id, time, end user or thread.
"""

from collections.abc import Iterator
from datetime import datetime

from curation.logs.normalize.conversations import LightConversation
from curation.model.conversation import Provenance, RawConversation
from curation.model.digests import keyed_digest
from curation.sampling.catalog.end_users import own_names
from curation.sampling.catalog.identity import (
    Identity,
    earlier_content_hashes,
    occurrence_hash,
    short,
    spelling_hash,
    subject_hash,
)


def hashes_to_block(
    key: bytes, known: Provenance, own_id: str | None, time: datetime | None
) -> Iterator[str]:
    """Yield the hashes that block an erased conversation. `own_id` lacks its source's name."""
    for circumstance in ("", own_id, _time(time), known.subject_hash, known.thread_hash):
        if circumstance is not None:
            yield _paired(key, known.content_hash, circumstance)


def blocked_thread_hash(thread: int) -> str:
    """Return the hash that blocks a thread's turns that name no end user, from its 64 bits."""
    return occurrence_hash(thread)


def end_user_hashes(
    key: bytes, raw: RawConversation | LightConversation, identity: Identity
) -> list[str]:
    """Return the end user's hashes, with the spellings that revision 0003 may have blocked."""
    spellings = {raw.subject, raw.subject.upper()} if raw.subject else ()
    hashes = [identity.subject_hash, *(spelling_hash(key, each) for each in spellings)]
    return [each for each in hashes if each]


def hashes_to_check(
    key: bytes, raw: RawConversation | LightConversation, identity: Identity
) -> Iterator[str]:
    """Yield a record's hashes. It is rejected if any of them is on the blocklist."""
    content, thread = identity.content_hash, identity.thread_hash
    # A workspace of revision 0003 or earlier blocked the messages alone.
    yield from (content, occurrence_hash(identity.occurrence))
    if identity.source_id_hash:
        yield identity.source_id_hash
    names = own_names(raw.metadata, has_end_user=raw.subject is not None)
    yield from (subject_hash(key, name) for name in names)
    if identity.subject_hash:
        yield from end_user_hashes(key, raw, identity)
        yield _paired(key, content, identity.subject_hash)
    else:
        circumstances = list(filter(None, (raw.id, _time(raw.timestamp), thread)))
        yield from (_paired(key, content, each) for each in circumstances or [""])
        if thread:
            yield blocked_thread_hash(short(thread))
    if thread:
        yield from (_paired(key, each, thread) for each in earlier_content_hashes(key, raw))


def _time(time: datetime | None) -> str | None:
    return None if time is None else f"at {time.timestamp()}"


def _paired(key: bytes, content_hash: str, circumstance: str) -> str:
    return keyed_digest(key, "erased messages", f"{content_hash}\0{circumstance}")
