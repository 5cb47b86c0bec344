"""Decides which conversations an erasure takes, and what goes on the erasure blocklist."""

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
from curation.sampling.catalog.files import HASHES, CatalogFiles, blocked_rows
from curation.store.conversations.records import get_conversations, provenance_of, with_text
from curation.store.db.schema import Transaction, batches
from curation.store.privacy.case_erasure import changes_from
from curation.store.privacy.erasure import ids_before, ids_where
from curation.store.privacy.run_erasure import derived_conversations, originals_of
from curation.workspace.core.context import Context
from curation.workspace.privacy.case_erasure import golden_traces
from curation.workspace.privacy.copies import longer_or_shorter, repeating
from curation.workspace.privacy.end_users import find_end_user

MAX_DAYS = 36_500


@dataclass(frozen=True)
class Targets:
    """The conversations to erase. `named` is the keyed hash of the id or end user asked for.

    `refused` holds the hashes of an end user's other spellings, and of their threads.
    """

    ids: frozenset[str]
    named: str | None = None
    cutoff: datetime | None = None
    refused: frozenset[str] = frozenset()


def targets_of(context: Context, tx: Transaction, request: ErasureRequest) -> Targets:
    _check(request)
    return with_copies(context, tx, _named(context, tx, request), request.keeps_cases)


def with_copies(context: Context, tx: Transaction, targets: Targets, keeps_cases: bool) -> Targets:
    """Add the gate failures that were queued for review, since they repeat a case's input."""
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
    """Find the other turns that repeat these. Erasing a gate run's copy leaves its original."""
    logged = {each for each in ids if not originals_of(tx, each)}
    threads = {known.thread_hash for known in provenance_of(tx, logged).values()}
    others = provenance_of(tx, ids_where(tx, "thread_hash", threads) - ids)
    return set(repeating(tx, logged, others))


def look_alikes(tx: Transaction, targets: Targets) -> list[str]:
    """Find others with the same messages. They stay, since the text may be canned."""
    if targets.cutoff:
        return []
    contents = {known.content_hash for known in provenance_of(tx, targets.ids).values()}
    alike = ids_where(tx, "content_hash", contents)
    alike |= longer_or_shorter(tx, get_conversations(tx, targets.ids).values())
    alike = alike.union(*(originals_of(tx, each) for each in targets.ids))
    return sorted(with_text(tx, alike - targets.ids))


def count_in_catalog(context: Context, tx: Transaction, targets: Targets) -> int:
    """Count the catalog's rows to erase, which include conversations that were never sampled."""
    rows = CatalogFiles(context.folder).traffic("seconds", *HASHES)
    if targets.cutoff:
        return int(rows.filter(pc.field("seconds") < targets.cutoff.timestamp()).num_rows)
    return int(rows.filter(blocked_rows(blocklist_hashes(context, tx, targets))).num_rows)


def blocklist_hashes(context: Context, tx: Transaction, targets: Targets) -> set[str]:
    """Return the hashes that block the targets. Call it while they are still stored.

    Erasure by age blocks only the exact records, and no id.
    """
    hashes = {targets.named, *targets.refused}
    for batch in batches(targets.ids):
        known, stored = provenance_of(tx, batch), get_conversations(tx, batch)
        found = (one for name in stored for one in _records(context, stored[name], known[name]))
        hashes.update(map(identity.occurrence_hash, found))
        if not targets.cutoff:
            for name in known:
                hashes.update(_lasting_hashes(context.key, name, known[name], stored.get(name)))
    return set(filter(None, hashes))


def _lasting_hashes(
    key: bytes, name: str, known: Provenance, stored: Conversation | None
) -> list[str | None]:
    """Return the hashes that block an id for good, both in its log and in an earlier export."""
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
    """Return the hashes of a conversation's record in its log, and in an earlier export."""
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
    """Find the conversations that had the same id in their log, stored as ID and ID~DIGEST."""
    known = provenance_of(tx, ids).values()
    return ids_where(tx, "source_id_hash", {each.source_id_hash for each in known})


def _check(request: ErasureRequest) -> None:
    given = [request.conversation, request.subject, request.older_than]
    if len(given) - given.count(None) != 1:
        raise BadInput(
            "Say in one way what to erase.",
            hint="Give one of --conversation ID, --subject VALUE and --older-than DAYS.",
        )
    if any(isinstance(each, str) and not each.strip() for each in given):
        raise BadInput("Say whose conversations to erase. What was given is blank.")
    if request.older_than is not None and not 0 <= request.older_than <= MAX_DAYS:
        raise BadInput(f"The age is a number of days, from 0 to {MAX_DAYS:,}.")
