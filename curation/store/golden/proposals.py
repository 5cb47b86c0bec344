"""Golden sets, and the proposals to change them. Revisions and decisions are only appended."""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from curation.errors import NotFound
from curation.model.grouping import grouped
from curation.model.people import name_key
from curation.model.proposal import (
    Change,
    Comment,
    Decision,
    GoldenSet,
    Proposal,
    Revision,
    proposal_id,
)
from curation.store.access.people import signed_in_column
from curation.store.db.schema import Transaction, UtcTime, batches, metadata, table_with_id

golden_sets = table_with_id(
    "golden_sets",
    sa.Column("key", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text, nullable=False),
)

proposals = sa.Table(
    "proposals",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("set_id", sa.ForeignKey(golden_sets.c.id), nullable=False, index=True),
)

proposal_revisions = sa.Table(
    "proposal_revisions",
    metadata,
    sa.Column("proposal", sa.ForeignKey(proposals.c.number), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("author", sa.Text),
    sa.Column("signed_in", sa.Boolean, nullable=False),
    sa.Column("at", UtcTime, nullable=False),
    sa.Column("actions", sa.JSON, nullable=False),
    sa.Column("evidence", sa.JSON, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
)

# The one place that holds a case's text. An approved revision of a case points here, so what
# is released is what was shown, and erasure has one column to clear.
proposal_changes = table_with_id(
    "proposal_changes",
    sa.Column("proposal", sa.ForeignKey(proposals.c.number), nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("case_id", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("base", sa.Integer, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("salt", sa.Text),
    sa.Column("erased_by", sa.Text),
    sa.Column("erased_at", UtcTime),
    sa.Column("line", sa.Text),
    sa.UniqueConstraint("proposal", "revision", "case_id"),
)

# No foreign key to conversations: a case may outlive its conversation, or come from elsewhere.
change_origins = sa.Table(
    "change_origins",
    metadata,
    sa.Column("change_id", sa.ForeignKey(proposal_changes.c.id), primary_key=True),
    sa.Column("conversation_id", sa.Text, primary_key=True, index=True),
)

proposal_comments = table_with_id(
    "proposal_comments",
    sa.Column("proposal", sa.ForeignKey(proposals.c.number), nullable=False, index=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("by", sa.Text, nullable=False),
    sa.Column("at", UtcTime, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    signed_in_column("by"),
)

proposal_decisions = sa.Table(
    "proposal_decisions",
    metadata,
    sa.Column("proposal", sa.ForeignKey(proposals.c.number), primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("by", sa.Text, nullable=False),
    sa.Column("signed_in", sa.Boolean, nullable=False),
    sa.Column("self_approved", sa.Boolean, nullable=False),
    sa.Column("at", UtcTime, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
)
_CHANGE_COLUMNS = ("case_id", "action", "base", "status", "line")


def find_set(tx: Transaction, name: str) -> GoldenSet | None:
    row = tx.execute(sa.select(golden_sets).filter_by(key=name_key(name))).first()
    return GoldenSet(id=row.id, name=row.name) if row else None


def get_set(tx: Transaction, name: str) -> GoldenSet:
    if found := find_set(tx, name):
        return found
    raise NotFound(
        f"There is no golden set named '{name}'.", hint="`goldsift golden list` shows them."
    )


def all_sets(tx: Transaction) -> list[GoldenSet]:
    rows = tx.execute(sa.select(golden_sets).order_by(golden_sets.c.key))
    return [GoldenSet(id=row.id, name=row.name) for row in rows]


def add_proposal(tx: Transaction, set_name: str) -> int:
    """Add a proposal and return its number. A set is created with its first proposal."""
    if find_set(tx, set_name) is None:
        tx.execute(golden_sets.insert().values(key=name_key(set_name), name=set_name))
    insert = proposals.insert().values(set_id=get_set(tx, set_name).id)
    return int(tx.execute(insert.returning(proposals.c.number)).scalar_one())


def append_revision(
    tx: Transaction, proposal: int, revision: Revision, changes: Sequence[Change], signed_in: bool
) -> None:
    row = revision.model_dump() | {"proposal": proposal, "signed_in": signed_in}
    actions = Counter(change.action for change in changes)
    tx.execute(proposal_revisions.insert(), row | {"actions": actions})
    place = {"proposal": proposal, "revision": revision.number}
    rows = [{name: getattr(change, name) for name in _CHANGE_COLUMNS} for change in changes]
    salted = [place | each | {"salt": secrets.token_hex(16)} for each in rows]
    tx.execute(proposal_changes.insert(), salted)
    if any(change.origins for change in changes):
        stored = sa.select(proposal_changes.c.case_id, proposal_changes.c.id).filter_by(**place)
        ids = {row.case_id: row.id for row in tx.execute(stored)}
        origins = [
            {"change_id": ids[change.case_id], "conversation_id": origin}
            for change in changes
            for origin in change.origins
        ]
        tx.execute(change_origins.insert(), origins)


def changes_of(
    tx: Transaction, proposal: Proposal, *, offset: int = 0, limit: int | None = None
) -> list[Change]:
    """The unerased changes of a proposal's latest revision, in their original order."""
    changes = proposal_changes.c
    chosen = (
        sa.select(changes.id, *changes[_CHANGE_COLUMNS])
        .filter_by(proposal=proposal.number, revision=proposal.latest.number)
        .where(changes.line.is_not(None))
    )
    rows = tx.execute(chosen.order_by(changes.id).offset(offset).limit(limit)).all()
    if not rows:
        return []
    span = change_origins.c.change_id.between(rows[0].id, rows[-1].id)
    origins: dict[int, list[str]] = grouped(tx.execute(sa.select(change_origins).where(span)))
    return [
        Change(case_id, action, base, status, line, frozenset(origins.get(change_id, ())))
        for change_id, case_id, action, base, status, line in rows
    ]


def get_proposal(tx: Transaction, number: int) -> Proposal:
    for proposal in _proposals(tx, proposals.c.number == number):
        return proposal
    raise NotFound(
        f"There is no proposal {proposal_id(number)}.",
        hint="`goldsift golden proposals` lists them.",
    )


def get_proposals(tx: Transaction, numbers: Iterable[int]) -> list[Proposal]:
    """The proposals with these numbers, oldest first."""
    lists = batches(sorted(set(numbers)))
    return [each for batch in lists for each in _proposals(tx, proposals.c.number.in_(batch))]


def list_proposals(
    tx: Transaction, golden_set: GoldenSet | None = None, *, only_open: bool = False
) -> list[Proposal]:
    """The proposals of one set or of all, oldest first."""
    conditions = [proposals.c.set_id == golden_set.id] if golden_set else []
    if only_open:
        conditions.append(proposals.c.number.not_in(sa.select(proposal_decisions.c.proposal)))
    return _proposals(tx, sa.and_(sa.true(), *conditions))


def _proposals(tx: Transaction, condition: sa.ColumnElement[bool]) -> list[Proposal]:
    def rows(table: sa.Table) -> sa.Select[Any]:
        query = sa.select(table, proposals.c.set_id).join(proposals)
        return query.where(condition).order_by(*table.primary_key)

    sets = {each.id: each for each in all_sets(tx)}
    decisions = {
        row.proposal: Decision.model_validate(row, from_attributes=True)
        for row in tx.execute(rows(proposal_decisions))
    }
    revisions = grouped((row.proposal, row) for row in tx.execute(rows(proposal_revisions)))
    return [
        Proposal(
            number=number,
            set=sets[history[-1].set_id],
            revisions=tuple(Revision.model_validate(r, from_attributes=True) for r in history),
            actions=history[-1].actions,
            decision=decisions.get(number),
        )
        for number, history in revisions.items()
    ]


def append_decision(tx: Transaction, proposal: Proposal, decision: Decision) -> None:
    tx.execute(proposal_decisions.insert(), decision.model_dump() | {"proposal": proposal.number})


def append_comment(tx: Transaction, proposal: Proposal, comment: Comment) -> None:
    tx.execute(proposal_comments.insert(), comment.model_dump() | {"proposal": proposal.number})


def comments_on(tx: Transaction, proposal: Proposal) -> list[Comment]:
    query = sa.select(proposal_comments).filter_by(proposal=proposal.number)
    rows = tx.execute(query.order_by(proposal_comments.c.id))
    return [Comment.model_validate(row, from_attributes=True) for row in rows]
