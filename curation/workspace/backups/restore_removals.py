"""Erases again, in a restored workspace, what was erased or removed after the backup."""

from collections.abc import Collection

from curation.model.backup import Reapplied, RemovalRecord
from curation.model.grouping import grouped
from curation.model.privacy import EVERYWHERE, ErasureRecord, ErasureRequest, RemovedValue
from curation.redaction.marks.fingerprints import Fingerprints
from curation.sampling.catalog.identity import source_id_hash
from curation.store.conversations.records import get_conversations, provenance_of
from curation.store.db.schema import Transaction, batches
from curation.store.privacy.case_erasure import all_origins, rewrite_remarks
from curation.store.privacy.erasure import all_ids, copy_erasure, ids_before
from curation.store.privacy.erasure_blocklist import add_to_blocklist
from curation.store.privacy.marks import marked_among
from curation.store.privacy.remarks import remarks_about
from curation.store.privacy.removed_values import add_removed_values
from curation.store.privacy.run_erasure import erase_runs
from curation.store.queues.samples import stored_ids
from curation.workspace.core.context import Context
from curation.workspace.privacy.case_erasure import (
    erase_quoting_in,
    golden_traces,
    remove_from_golden,
)
from curation.workspace.privacy.erasure import erase_targets, finish_erasures
from curation.workspace.privacy.erasure_targets import Targets, with_copies
from curation.workspace.privacy.removal_record import erased_id_hash, stored_record
from curation.workspace.privacy.text_removal import remove_from_conversations, remove_from_shared
from curation.workspace.privacy.unrecorded_marks import values_in
from curation.workspace.redaction.hidden_text import unhidden
from curation.workspace.redaction.removed_text import scopes_of

_BY_ID = ErasureRequest(conversation="")


def reapply(context: Context, record: RemovalRecord, *, resuming: bool) -> Reapplied:
    """Apply a record of removals. It is stored last, so an interrupted run starts again."""
    with context.database.reading() as tx:
        known = stored_record(tx)
        found = frozenset(values_in(context.key, tx, record.gaps - known.gaps))
    unused: dict[str, object] = dict.fromkeys(("gaps", "folders"), frozenset())
    record = record.model_copy(update={"values": record.values | found} | unused)
    if known.joined(record) == known:
        return Reapplied(files_cleared=not resuming or finish_erasures(context))
    erasures = sorted(record.erasures - known.erasures, key=lambda each: each.at)
    erased: set[str] = set()
    cases: set[tuple[str, str]] = set()
    for erasure in (*(each for each in erasures if each.cutoff), None):
        with context.database.writing() as tx:
            request, targets = (
                _by_age(context, tx, erasure) if erasure else _by_id(context, tx, record)
            )
            traces = golden_traces(context, targets.ids, keep_approved=request.keeps_cases)
            erase_targets(context, tx, request, targets, traces.cases)
        erased |= targets.ids
        cases.update(traces.cases)
    values = record.values - known.values
    cases |= _remove_from_golden(context, values, record.values)
    changed = _remove_from_conversations(context, values)
    with context.database.writing() as tx:
        add_to_blocklist(tx, record.refused)
        add_removed_values(tx, record.values)
        for erasure in erasures:
            copy_erasure(tx, erasure)
    return Reapplied(
        erased=len(erased),
        changed=changed,
        cases=len(cases),
        files_cleared=finish_erasures(context),
    )


def _by_age(
    context: Context, tx: Transaction, erasure: ErasureRecord
) -> tuple[ErasureRequest, Targets]:
    """Rebuild an erasure by age. Its counts tell whether answers and approved cases went too."""
    assert erasure.cutoff is not None
    answers, cases = bool(erasure.labels or erasure.verdicts), bool(erasure.cases)
    request = ErasureRequest(older_than=erasure.older_than, answers_too=answers, cases_too=cases)
    ids = frozenset(ids_before(tx, erasure.cutoff, answers=answers, cases=cases))
    return request, with_copies(context, tx, Targets(ids, cutoff=erasure.cutoff), not cases)


def _by_id(
    context: Context, tx: Transaction, record: RemovalRecord
) -> tuple[ErasureRequest, Targets]:
    """Find what was erased by id. Only those ids are on the blocklist as well."""
    ids = frozenset(
        each
        for each in {*all_ids(tx), *all_origins(tx)}
        if erased_id_hash(context.key, each) in record.erased
        and source_id_hash(context.key, each) in record.refused
    )
    return _BY_ID, with_copies(context, tx, Targets(ids), keeps_cases=False)


def _remove_from_golden(
    context: Context, values: Collection[RemovedValue], every: Collection[RemovedValue]
) -> set[tuple[str, str]]:
    """Remove values from golden sets, and return the approved cases that had to be erased."""
    if not values:
        return set()
    marked = {each.fingerprint for each in values if each.how != "redacted"}
    kept = {each.fingerprint for each in every if each.how == "kept"}
    remove_from_golden(context, Fingerprints(context.key, marked).removed_from_text)
    any_value = Fingerprints(context.key, (each.fingerprint for each in values)).removed_from_text
    with context.database.writing() as tx:
        rewrite_remarks(tx, any_value)
        remove_from_shared(context, tx, any_value)
        unkept = Fingerprints(context.key, marked - kept).removed_from_text
        cases = erase_quoting_in(context, tx, unkept).cases
        erase_runs(tx, (), cases)
    return set(cases)


def _remove_from_conversations(context: Context, values: Collection[RemovedValue]) -> int:
    """Remove values from conversations and their remarks, and return how many changed."""
    by_scope, changed = grouped((value.scope, value.fingerprint) for value in values), 0
    everywhere = Fingerprints(context.key, by_scope.get(EVERYWHERE, ()))
    with context.database.reading() as tx:
        ids = stored_ids(tx) if values else []
    for batch in batches(ids, 200):
        with context.database.writing() as tx:
            known, texts = provenance_of(tx, batch), get_conversations(tx, batch)
            texts |= {each: unhidden(tx, each) for each in marked_among(tx, batch)}
            remarks = grouped((r.conversation_id, r.text) for r in remarks_about(tx, batch))
            for name in batch:
                scopes = scopes_of(context.key, name, known[name]) & by_scope.keys()
                own = Fingerprints(context.key, (p for each in scopes for p in by_scope[each]))
                written = (texts[name], *remarks.get(name, ()))
                found = list(filter(None, (each.value_in(*written) for each in (own, everywhere))))
                for each in found:
                    remove_from_conversations(context, tx, [name], each)
                changed += bool(found)
    return changed
