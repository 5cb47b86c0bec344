"""The approved revisions of cases. Rows are only appended, and the latest one is current."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from curation.model.grouping import grouped
from curation.model.proposal import RULES_ID, CaseRevision, GoldenSet, Proposal
from curation.store.db.schema import Transaction, rows_among, table_with_id
from curation.store.golden.proposals import change_origins, golden_sets, proposal_changes

case_revisions = table_with_id(
    "case_revisions",
    sa.Column("set_id", sa.ForeignKey(golden_sets.c.id), nullable=False),
    sa.Column("case_id", sa.Text, nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("change_id", sa.ForeignKey(proposal_changes.c.id), nullable=False, unique=True),
    # Two proposals written against one revision cannot both be applied.
    sa.UniqueConstraint("set_id", "case_id", "number"),
)

_cases, _changes = case_revisions.c, proposal_changes.c
_REVISIONS = sa.select(
    *_cases["id", "case_id", "number"],
    *_changes["proposal", "action", "status", "line", "salt", "erased_by", "erased_at"],
).join_from(case_revisions, proposal_changes)
_later = case_revisions.alias("later")
_IS_LATEST = ~sa.exists().where(
    _later.c.set_id == _cases.set_id,
    _later.c.case_id == _cases.case_id,
    _later.c.number == _cases.number + 1,
)
# An erased case keeps the status that it had.
_STATUS = sa.case((_changes.erased_by.is_not(None), "erased"), else_=_changes.status)


def apply_proposal(tx: Transaction, proposal: Proposal) -> None:
    applied = sa.select(
        sa.literal(proposal.set.id), _changes.case_id, _changes.base + 1, _changes.id
    ).where(_in_latest_revision(proposal))
    columns = ["set_id", "case_id", "number", "change_id"]
    tx.execute(case_revisions.insert().from_select(columns, applied.order_by(_changes.id)))


def stale_cases(tx: Transaction, proposal: Proposal) -> list[str]:
    """The ids of the proposal's cases that have changed since it was written."""
    overtaken = sa.exists().where(
        _cases.set_id == proposal.set.id,
        _cases.case_id == _changes.case_id,
        _cases.number == _changes.base + 1,
    )
    query = sa.select(_changes.case_id).where(_in_latest_revision(proposal), overtaken)
    return sorted(tx.scalars(query))


def _in_latest_revision(proposal: Proposal) -> sa.ColumnElement[bool]:
    return sa.and_(
        _changes.proposal == proposal.number, _changes.revision == proposal.latest.number
    )


def current_cases(
    tx: Transaction, golden_set: GoldenSet, ids: Iterable[str] | None = None
) -> dict[str, CaseRevision]:
    """The latest revision of each case, including retired and erased ones and the set's rules."""
    query = _latest(golden_set).order_by(_cases.case_id)
    rows = tx.execute(query) if ids is None else rows_among(tx, query, _cases.case_id, ids)
    return {row.case_id: CaseRevision._make(row) for row in rows}


def revisions_by_id(tx: Transaction, ids: Iterable[int]) -> list[CaseRevision]:
    rows = rows_among(tx, _REVISIONS.order_by(_cases.id), _cases.id, ids)
    return list(map(CaseRevision._make, rows))


def case_revisions_of(
    tx: Transaction, golden_set: GoldenSet, ids: Iterable[str]
) -> list[CaseRevision]:
    """All revisions of these cases, oldest first."""
    query = _REVISIONS.where(_cases.set_id == golden_set.id).order_by(_cases.case_id, _cases.number)
    return list(map(CaseRevision._make, rows_among(tx, query, _cases.case_id, ids)))


def search_cases(
    tx: Transaction, golden_set: GoldenSet, *, text: str, status: str, offset: int, limit: int
) -> tuple[int, list[CaseRevision]]:
    """How many match, and one page of them by id. An empty `text` or `status` matches all."""
    query = _latest(golden_set).where(_cases.case_id != RULES_ID)
    if text:
        searched = sa.func.coalesce(_changes.line, _cases.case_id)
        query = query.where(searched.icontains(text.replace("\0", ""), autoescape=True))
    if status:
        query = query.where(_STATUS.in_([status]))
    total = tx.execute(query.with_only_columns(sa.func.count())).scalar_one()
    page = query.order_by(_cases.case_id).offset(offset).limit(limit)
    return total, [CaseRevision._make(row) for row in tx.execute(page)]


def count_by_status(tx: Transaction, golden_set: GoldenSet) -> dict[str, int]:
    listed = _latest(golden_set).where(_cases.case_id != RULES_ID)
    statuses = listed.with_only_columns(_STATUS.label("status")).subquery()
    query = sa.select(statuses.c.status, sa.func.count()).group_by(statuses.c.status)
    return {row[0]: row[1] for row in sorted(tx.execute(query))}


def released_now(tx: Transaction, golden_set: GoldenSet) -> list[int]:
    """The ids of the revisions that a release made now would hold, including the rules."""
    query = _latest(golden_set).where(_changes.status != "retired", _changes.erased_by.is_(None))
    return sorted(tx.scalars(query.with_only_columns(_cases.id)))


def erased_revision_ids(tx: Transaction, golden_set: GoldenSet) -> set[int]:
    query = _REVISIONS.where(_cases.set_id == golden_set.id, _changes.erased_by.is_not(None))
    return set(tx.scalars(query.with_only_columns(_cases.id)))


def origins_of(tx: Transaction, golden_set: GoldenSet) -> dict[str, frozenset[str]]:
    """For each case that has any, the conversations behind it or behind an earlier revision."""
    query = (
        sa.select(_cases.case_id, change_origins.c.conversation_id)
        .select_from(change_origins.join(proposal_changes).join(case_revisions))
        .where(_cases.set_id == golden_set.id, _changes.erased_by.is_(None))
    )
    return {case_id: frozenset(ids) for case_id, ids in grouped(tx.execute(query)).items()}


def _latest(golden_set: GoldenSet) -> sa.Select[Any]:
    return _REVISIONS.where(_cases.set_id == golden_set.id, _IS_LATEST)
