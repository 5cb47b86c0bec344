"""The only statements that alter what proposals and cases hold."""

from collections.abc import Callable, Collection, Iterable, Iterator

import sqlalchemy as sa

from curation.model.proposal import Erasure, StoredChange
from curation.store.conversations.records import HAS_TEXT, conversations
from curation.store.db.schema import Transaction, batches, metadata, rows_among
from curation.store.golden.cases import case_revisions
from curation.store.golden.proposals import (
    change_origins,
    proposal_changes,
    proposal_comments,
    proposal_decisions,
    proposal_revisions,
    proposals,
)

# Erased conversations' ids are kept, so that an old export of a case cannot be proposed.
erased_origins = sa.Table(
    "erased_origins", metadata, sa.Column("conversation_id", sa.Text, primary_key=True)
)

_changes = proposal_changes.c
_CHANGES = (
    sa.select(
        _changes.id,
        proposals.c.set_id,
        _changes.proposal,
        _changes.case_id,
        case_revisions.c.id.is_not(None),
    )
    .select_from(proposal_changes.join(proposals).outerjoin(case_revisions))
    .where(_changes.line.is_not(None))
)


def changes_from(tx: Transaction, conversation_ids: Iterable[str]) -> list[StoredChange]:
    """List the changes that derive from these conversations and are not yet erased."""
    query = _CHANGES.join(change_origins, change_origins.c.change_id == _changes.id)
    rows = rows_among(tx, query, change_origins.c.conversation_id, conversation_ids)
    return sorted(set(map(StoredChange._make, rows)))


def changes_with_text(tx: Transaction) -> Iterator[tuple[StoredChange, str]]:
    query = (
        _CHANGES.add_columns(_changes.line).order_by(_changes.id).execution_options(yield_per=1000)
    )
    return ((StoredChange._make(row[:-1]), row.line) for row in tx.execute(query))


def lines_in_proposal(tx: Transaction, number: int) -> list[tuple[StoredChange, str]]:
    """List the changes of all of a proposal's revisions, each with its text."""
    query = _CHANGES.add_columns(_changes.line).where(_changes.proposal == number)
    return [(StoredChange._make(row[:-1]), row.line) for row in tx.execute(query)]


def origins_in_proposal(tx: Transaction, number: int) -> set[str]:
    query = sa.select(change_origins.c.conversation_id).join(proposal_changes)
    return set(tx.scalars(query.where(_changes.proposal == number)))


def erase_changes(tx: Transaction, ids: Iterable[int], erasure: Erasure) -> None:
    update = proposal_changes.update().where(_changes.erased_by.is_(None))
    update = update.values(line=None, salt=None, erased_by=erasure.by, erased_at=erasure.at)
    for batch in batches(ids):
        tx.execute(update.where(_changes.id.in_(batch)))


def replace_line(tx: Transaction, change_id: int, line: str) -> None:
    tx.execute(proposal_changes.update().filter_by(id=change_id).values(line=line))


def proposals_citing(tx: Transaction, conversation_ids: Collection[str]) -> set[int]:
    rows = tx.execute(sa.select(proposal_revisions.c.proposal, proposal_revisions.c.evidence))
    return {number for number, cited in rows if any(each in conversation_ids for each in cited)}


def rewrite_remarks(
    tx: Transaction, rewrite: Callable[[str], str], numbers: Collection[int] | None = None
) -> set[int]:
    """Rewrite the reasons, evidence and comments of proposals, and return which changed."""
    changed = set()
    for table, names in (
        (proposal_revisions, ("reason", "evidence")),
        (proposal_comments, ("text",)),
        (proposal_decisions, ("reason",)),
    ):
        query = sa.select(table)
        rows = (
            tx.execute(query)
            if numbers is None
            else rows_among(tx, query, table.c.proposal, numbers)
        )
        for row in [each._asdict() for each in rows]:
            new = {name: _rewritten(row[name], rewrite) for name in names}
            if any(new[name] != row[name] for name in names):
                key = {column.name: row[column.name] for column in table.primary_key}
                tx.execute(table.update().filter_by(**key).values(new))
                changed.add(row["proposal"])
    return changed


def _rewritten(value: str | list[str], rewrite: Callable[[str], str]) -> str | list[str]:
    return [*map(rewrite, value)] if isinstance(value, list) else value and rewrite(value)


def remember_erased(tx: Transaction, conversation_ids: Iterable[str]) -> None:
    column = erased_origins.c.conversation_id
    for batch in batches(set(conversation_ids)):
        if new := set(batch) - set(tx.scalars(sa.select(column).where(column.in_(batch)))):
            tx.execute(erased_origins.insert(), [{"conversation_id": each} for each in new])


def all_origins(tx: Transaction) -> set[str]:
    return set(tx.scalars(sa.select(change_origins.c.conversation_id)))


def all_erased_origins(tx: Transaction) -> list[str]:
    return list(tx.scalars(sa.select(erased_origins.c.conversation_id)))


def erased_among(tx: Transaction, conversation_ids: Iterable[str]) -> set[str]:
    """Return the erased ids among these, unless another conversation now has the id."""
    column = erased_origins.c.conversation_id
    query = sa.select(column).where(~sa.exists().where(conversations.c.id == column, HAS_TEXT))
    return {each for (each,) in rows_among(tx, query, column, conversation_ids)}
