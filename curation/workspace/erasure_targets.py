"""Which conversations an erasure means, and what keeps them from coming back."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from curation.errors import BadInput
from curation.logs.json_values import storable
from curation.model.conversation import Conversation, Provenance
from curation.model.privacy import ErasureRequest
from curation.sampling import identity
from curation.sampling.catalog_files import CatalogFiles
from curation.store.case_erasure import changes_from
from curation.store.conversations import get_conversations, provenance_of, with_text
from curation.store.erasure import ids_before, ids_where
from curation.store.refusals import add_refusals
from curation.store.run_erasure import derived_conversations
from curation.store.schema import Transaction, batches
from curation.workspace.case_erasure import golden_traces
from curation.workspace.context import Context
from curation.workspace.refusing import refuse_conversations

MOST_DAYS = 36_500

_CATALOG_HASHES = ("id_hash", "content_hash", "subject_hash")


@dataclass(frozen=True)
class Targets:
    """`named` is the keyed hash of the id or the end user that was asked for."""

    ids: frozenset[str]
    named: str | None = None
    cutoff: datetime | None = None


def targets_of(context: Context, tx: Transaction, request: ErasureRequest) -> Targets:
    _check(request)
    targets = _named(context, tx, request)
    while not targets.cutoff and (more := _repeats(context, tx, targets.ids) - targets.ids):
        targets = replace(targets, ids=targets.ids | more)
    return targets


def _repeats(context: Context, tx: Transaction, ids: frozenset[str]) -> set[str]:
    """A run's failure that was queued for review repeats its case's input."""
    return derived_conversations(tx, ids, golden_traces(context, ids).cases)


def _named(context: Context, tx: Transaction, request: ErasureRequest) -> Targets:
    if request.older_than is not None:
        cutoff = context.now() - timedelta(days=request.older_than)
        ids = ids_before(tx, cutoff, answers=request.answers_too, cases=request.cases_too)
        return Targets(frozenset(ids), cutoff=cutoff)
    if request.subject is not None:
        named = identity.subject_hash(context.key, request.subject.strip())
        ids = ids_where(tx, "subject_hash", [named])
        # An id that two logs both use must not take another end user's conversation along.
        siblings = provenance_of(tx, _siblings(tx, ids))
        ids |= {name for name, known in siblings.items() if known.subject_hash is None}
        return Targets(frozenset(ids), named)
    given = storable(request.conversation or "")
    given = given if provenance_of(tx, [given]) else given.strip()
    named = identity.source_id_hash(context.key, given)
    ids = ids_where(tx, "id", [given]) | ids_where(tx, "source_id_hash", [named])
    # A case may come from a conversation that only another workspace stored.
    ids |= {given} if changes_from(tx, [given]) else set()
    return Targets(frozenset(ids | _siblings(tx, ids)), named)


def look_alikes(tx: Transaction, targets: Targets) -> list[str]:
    """Others with the very same messages: a canned exchange, or a log imported twice."""
    if targets.cutoff:
        return []
    contents = {known.content_hash for known in provenance_of(tx, targets.ids).values()}
    return sorted(with_text(tx, ids_where(tx, "content_hash", contents) - targets.ids))


def count_in_catalog(context: Context, tx: Transaction, targets: Targets) -> int:
    """The catalog also knows the conversations that a draw read and did not take."""
    rows = CatalogFiles(context.folder).traffic("seconds", *_CATALOG_HASHES)
    if targets.cutoff:
        return int(rows.filter(pc.field("seconds") < targets.cutoff.timestamp()).num_rows)
    stored = provenance_of(tx, targets.ids).values()
    hashes = [targets.named, *(each for k in stored for each in (k.source_id_hash, k.content_hash))]
    wanted = pa.array([identity.short(each) for each in hashes if each], pa.uint64())
    matches = pc.scalar(False)
    for name in _CATALOG_HASHES:
        matches |= pc.field(name).isin(wanted)
    return int(rows.filter(matches).num_rows)


def refuse(context: Context, tx: Transaction, targets: Targets) -> None:
    """Call it while they are still stored.

    Age is no reason to refuse an id or a wording for ever, so it refuses just those records.
    """
    if not targets.cutoff:
        refuse_conversations(context, tx, targets.ids)
        add_refusals(tx, [targets.named])
        return
    for batch in batches(targets.ids):
        known, stored = provenance_of(tx, batch), get_conversations(tx, batch)
        found = (one for name in stored for one in _records(context, stored[name], known[name]))
        add_refusals(tx, map(identity.occurrence_hash, found))


def _records(context: Context, stored: Conversation, known: Provenance) -> set[int]:
    """How the conversation would be known in its log, and in an export made before the erasure."""
    key, time = context.key, stored.timestamp
    logged = identity.stored_identity(key, stored.id, known)
    own_id = logged.source_id and logged.source_id.removeprefix(
        identity.qualified(known.source, "")
    )
    exported = identity.content_hash(key, stored)
    return {
        logged.occurrence,
        identity.occurrence_of(key, known.source, own_id, known.content_hash, time),
        *(identity.occurrence_of(key, at, stored.id, exported, time) for at in ("", known.source)),
    }


def _siblings(tx: Transaction, ids: set[str]) -> set[str]:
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
