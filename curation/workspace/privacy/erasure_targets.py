"""Which conversations an erasure means, and what keeps them from coming back."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import pyarrow.compute as pc

from curation.errors import BadInput
from curation.logs.files.json_values import storable
from curation.model.conversation import Conversation, Provenance
from curation.model.privacy import ErasureRequest
from curation.sampling.catalog import identity
from curation.sampling.catalog.erasure_blocklist import blocked_thread_hash, hashes_to_block
from curation.sampling.catalog.files import HASHES, CatalogFiles, refused_rows
from curation.store.conversations.records import get_conversations, provenance_of, with_text
from curation.store.db.schema import Transaction, batches
from curation.store.privacy.case_erasure import changes_from
from curation.store.privacy.erasure import ids_before, ids_where
from curation.store.privacy.erasure_blocklist import add_to_blocklist
from curation.store.privacy.run_erasure import derived_conversations, originals_of
from curation.workspace.core.context import Context
from curation.workspace.privacy.case_erasure import golden_traces
from curation.workspace.privacy.copies import longer_or_shorter, repeating
from curation.workspace.privacy.end_users import find_end_user

MOST_DAYS = 36_500


@dataclass(frozen=True)
class Targets:
    """`named` is the keyed hash of the id or the end user that was asked for.

    `refused` has the hashes of an end user's other spellings, and of their threads.
    """

    ids: frozenset[str]
    named: str | None = None
    cutoff: datetime | None = None
    refused: frozenset[str] = frozenset()


def targets_of(context: Context, tx: Transaction, request: ErasureRequest) -> Targets:
    _check(request)
    return with_copies(context, tx, _named(context, tx, request), request.keeps_cases)


def with_copies(context: Context, tx: Transaction, targets: Targets, keeps_cases: bool) -> Targets:
    """A run's failure that was queued for review repeats its case's input."""
    while True:
        cases = () if keeps_cases else golden_traces(context, targets.ids).cases
        copies = derived_conversations(tx, targets.ids, cases)
        if not (more := (with_text(tx, copies) if targets.cutoff else copies) - targets.ids):
            return targets
        targets = replace(targets, ids=targets.ids | more)


def _named(context: Context, tx: Transaction, request: ErasureRequest) -> Targets:
    if request.older_than is not None:
        cutoff = context.now() - timedelta(days=request.older_than)
        ids = ids_before(tx, cutoff, answers=request.answers_too, cases=request.cases_too)
        return Targets(frozenset(ids), cutoff=cutoff)
    if request.subject is not None:
        found = find_end_user(context, tx, storable(request.subject).strip())
        # An id that two logs both use must not take another end user's conversation along.
        siblings = provenance_of(tx, _siblings(tx, found.ids))
        ids = found.ids | {name for name, known in siblings.items() if known.subject_hash is None}
        named = identity.subject_hash(context.key, request.subject)
        refused = frozenset({*found.hashes, *map(blocked_thread_hash, found.threads)})
        return Targets(frozenset(ids | _repeating_turns(tx, ids)), named, refused=refused)
    given = storable(request.conversation or "")
    given = given if provenance_of(tx, [given]) else given.strip()
    named = identity.source_id_hash(context.key, given)
    ids = ids_where(tx, "id", [given]) | ids_where(tx, "source_id_hash", [named])
    # A case may come from a conversation that only another workspace stored.
    ids |= {given} if changes_from(tx, [given]) else set()
    ids |= _siblings(tx, ids)
    return Targets(frozenset(ids | _repeating_turns(tx, ids)), named)


def _repeating_turns(tx: Transaction, ids: set[str]) -> set[str]:
    """A gate run's copy has its original's thread, and erasing it must leave the original."""
    logged = {each for each in ids if not originals_of(tx, each)}
    threads = {known.thread_hash for known in provenance_of(tx, logged).values()}
    others = provenance_of(tx, ids_where(tx, "thread_hash", threads) - ids)
    return set(repeating(tx, logged, others))


def look_alikes(tx: Transaction, targets: Targets) -> list[str]:
    """Others with the same messages, or more or fewer turns of them. They may be canned."""
    if targets.cutoff:
        return []
    contents = {known.content_hash for known in provenance_of(tx, targets.ids).values()}
    alike = ids_where(tx, "content_hash", contents)
    alike |= longer_or_shorter(tx, get_conversations(tx, targets.ids).values())
    alike = alike.union(*(originals_of(tx, each) for each in targets.ids))
    return sorted(with_text(tx, alike - targets.ids))


def count_in_catalog(context: Context, tx: Transaction, targets: Targets) -> int:
    """The catalog also knows the conversations that a draw read and did not take."""
    rows = CatalogFiles(context.folder).traffic("seconds", *HASHES)
    if targets.cutoff:
        return int(rows.filter(pc.field("seconds") < targets.cutoff.timestamp()).num_rows)
    return int(rows.filter(refused_rows(_refusals(context, tx, targets))).num_rows)


def refuse(context: Context, tx: Transaction, targets: Targets) -> None:
    """Call it while they are still stored."""
    add_to_blocklist(tx, _refusals(context, tx, targets))


def _refusals(context: Context, tx: Transaction, targets: Targets) -> set[str]:
    """Age is no reason to refuse an id or a wording for ever, so it refuses just those records."""
    hashes = {targets.named, *targets.refused}
    for batch in batches(targets.ids):
        known, stored = provenance_of(tx, batch), get_conversations(tx, batch)
        found = (one for name in stored for one in _records(context, stored[name], known[name]))
        hashes.update(map(identity.occurrence_hash, found))
        if not targets.cutoff:
            for name in known:
                hashes.update(_lasting_refusals(context.key, name, known[name], stored.get(name)))
    return set(filter(None, hashes))


def _lasting_refusals(
    key: bytes, name: str, known: Provenance, stored: Conversation | None
) -> list[str | None]:
    """The stored id counts too, which keeps out the redacted text of an earlier `logs export`."""
    logged = identity.stored_identity(key, name, known)
    time = stored.timestamp if stored else None
    return [
        known.source_id_hash,
        identity.source_id_hash(key, name),
        identity.occurrence_hash(logged.occurrence),
        *hashes_to_block(key, known, _own_id(logged, known), time),
    ]


def _own_id(logged: identity.Identity, known: Provenance) -> str | None:
    return logged.source_id and logged.source_id.removeprefix(identity.qualified(known.source, ""))


def _records(context: Context, stored: Conversation, known: Provenance) -> set[int]:
    """How the conversation would be known in its log, and in an export made before the erasure."""
    key, time = context.key, stored.timestamp
    logged = identity.stored_identity(key, stored.id, known)
    own_id = _own_id(logged, known)
    exported = identity.content_hash(key, stored)
    return {
        logged.occurrence,
        identity.occurrence_of(key, known.source, own_id, known.content_hash, time),
        *(identity.occurrence_of(key, at, stored.id, exported, time) for at in ("", known.source)),
    }


def _siblings(tx: Transaction, ids: Collection[str]) -> set[str]:
    """ID and every ID~DIGEST had one id in their log."""
    known = provenance_of(tx, ids).values()
    return ids_where(tx, "source_id_hash", {each.source_id_hash for each in known})


def _check(request: ErasureRequest) -> None:
    given = [request.conversation, request.subject, request.older_than]
    if len(given) - given.count(None) != 1:
        raise BadInput("Give one of --conversation ID, --subject VALUE and --older-than DAYS.")
    if any(isinstance(each, str) and not each.strip() for each in given):
        raise BadInput("Say whose conversations to erase. What was given is blank.")
    if request.older_than is not None and not 0 <= request.older_than <= MOST_DAYS:
        raise BadInput(f"The age is a number of days, from 0 to {MOST_DAYS:,}.")
