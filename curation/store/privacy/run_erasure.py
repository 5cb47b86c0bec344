"""Erases text from stored gate runs. A run's summary holds only figures, and stays."""

from collections.abc import Callable, Collection, Iterator

import sqlalchemy as sa

from curation.model.people import name_key
from curation.model.run_report import CaseResult
from curation.store.conversations.records import conversations
from curation.store.db.schema import Transaction, batches
from curation.store.gate_runs import run_cases, run_failures, runs

Cases = Collection[tuple[str, str]]  # Each is a set's name and a case's id.


def derived_conversations(
    tx: Transaction, conversation_ids: Collection[str], cases: Cases = ()
) -> set[str]:
    """Find the conversations made from gate failures that derive from these, directly or not."""
    query = sa.select(run_failures.c.conversation_id)
    found: set[str] = set()
    while new := {
        each
        for condition in _about(run_failures, conversation_ids, cases)
        for each in tx.scalars(query.where(condition))
        if each not in found
    }:
        found |= new
        conversation_ids, cases = new, ()
    return found


def originals_of(tx: Transaction, conversation_id: str) -> set[str]:
    """Find the conversations that a gate failure derives from, directly or not."""
    query, found = sa.select(run_failures.c.origin_id), set[str]()
    while origin := tx.scalar(query.filter_by(conversation_id=conversation_id)):
        if origin in found:
            break
        found.add(conversation_id := origin)
    return found


def erase_runs(tx: Transaction, conversation_ids: Collection[str], cases: Cases = ()) -> None:
    """Delete the results that derive from these. Call it before deleting the conversations."""
    conditions = list(_about(run_cases, conversation_ids, cases))
    for batch in batches(conversation_ids):
        behind = sa.exists().where(
            run_failures.c.conversation_id.in_(batch),
            run_failures.c.run_id == run_cases.c.run_id,
            run_failures.c.case_id == run_cases.c.case_id,
        )
        conditions += [behind, *_behind_other_sides(tx, batch)]
    for each in conditions:
        tx.execute(run_cases.delete().where(each))


def rewrite_runs(tx: Transaction, rewrite: Callable[[str], str]) -> None:
    """Take a value out of every result's text."""
    changed = {}
    for number, written in tx.execute(sa.select(*run_cases.c["id", "result"])):
        if not written.keys().isdisjoint(("why", "failures", "quote")):
            result = CaseResult.model_validate(written)
            if (new := result.with_texts([rewrite(each) for each in result.texts()])) != result:
                changed[number] = new.model_dump(mode="json", exclude_defaults=True)
    for number, written in changed.items():
        tx.execute(run_cases.update().filter_by(id=number).values(result=written))


def _behind_other_sides(
    tx: Transaction, conversation_ids: Collection[str]
) -> Iterator[sa.ColumnElement[bool]]:
    """A comparison of two runs is linked to side a's run, and names side b's in its metadata."""
    query = sa.select(run_failures.c.case_id, conversations.c.metadata).join(conversations)
    for case_id, metadata in tx.execute(query.where(conversations.c.id.in_(conversation_ids))):
        if isinstance(run := metadata.get("side_b", {}).get("gate_run"), int):
            yield (run_cases.c.run_id == run) & (run_cases.c.case_id == case_id)


def _about(
    table: sa.Table, conversation_ids: Collection[str], cases: Cases
) -> Iterator[sa.ColumnElement[bool]]:
    for batch in batches(conversation_ids):
        yield table.c.origin_id.in_(batch)
    for set_name in {name for name, _ in cases}:
        of_the_set = sa.select(runs.c.id).filter_by(set_key=name_key(set_name))
        for batch in batches(case_id for name, case_id in cases if name == set_name):
            yield table.c.run_id.in_(of_the_set) & table.c.case_id.in_(batch)
