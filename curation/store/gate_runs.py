"""Gate runs that were loaded into the workspace: a summary, and a row for each case."""

from collections.abc import Mapping
from datetime import datetime

import sqlalchemy as sa

from curation.errors import NotFound
from curation.model.people import name_key
from curation.model.run_report import CaseResult, RunReport, RunSummary, StoredRun
from curation.store.access.people import people, who_and_when
from curation.store.conversations.records import conversations, provenance_of
from curation.store.db.schema import Transaction, UtcTime, metadata, table_with_id

runs = table_with_id(
    "runs",
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("set_key", sa.Text, nullable=False, index=True),
    sa.Column("ran_at", UtcTime, nullable=False),
    *who_and_when("added"),
    sa.Column("summary", sa.JSON, nullable=False),
)

# `origin_id` is the conversation that the case came from, or that was replayed.
run_cases = table_with_id(
    "run_cases",
    sa.Column("run_id", sa.ForeignKey(runs.c.id), nullable=False),
    sa.Column("case_id", sa.Text, nullable=False, index=True),
    sa.Column("origin_id", sa.Text, index=True),
    sa.Column("result", sa.JSON, nullable=False),
    sa.UniqueConstraint("run_id", "case_id"),
)

# The conversations that were made from a run's failures. Each repeats its case's input.
run_failures = sa.Table(
    "run_failures",
    metadata,
    sa.Column(
        "conversation_id", sa.ForeignKey(conversations.c.id, ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("run_id", sa.ForeignKey(runs.c.id), nullable=False),
    sa.Column("case_id", sa.Text, nullable=False),
    sa.Column("origin_id", sa.Text, index=True),
)

_RUNS = sa.select(*runs.c["id", "summary", "added_by"], people.c.simulated).join_from(
    runs, people, people.c.name == runs.c.added_by
)


def find_run(tx: Transaction, digest: str) -> int | None:
    number: int | None = tx.scalar(sa.select(runs.c.id).filter_by(digest=digest))
    return number


def add_run(tx: Transaction, report: RunReport, digest: str, *, by: str, at: datetime) -> int:
    insert = runs.insert().values(
        digest=digest,
        set_key=name_key(report.set),
        ran_at=report.ran_at,
        added_by=by,
        added_at=at,
        summary=report.summary().model_dump(mode="json"),
    )
    number: int = tx.execute(insert.returning(runs.c.id)).scalar_one()
    rows = [
        {"run_id": number, "case_id": each.id, "origin_id": each.conversation}
        | {"result": each.model_dump(mode="json", exclude_defaults=True)}
        for each in report.cases
    ]
    if rows:
        tx.execute(run_cases.insert(), rows)
    return number


def all_runs(tx: Transaction, set_name: str | None = None) -> list[StoredRun]:
    """The stored runs, oldest first."""
    query = _RUNS if set_name is None else _RUNS.where(runs.c.set_key == name_key(set_name))
    return [
        StoredRun(number=r.id, summary=r.summary, added_by=r.added_by, simulated=r.simulated)
        for r in tx.execute(query.order_by(runs.c.ran_at, runs.c.id))
    ]


def get_report(tx: Transaction, number: int) -> RunReport:
    """A run's report. Erased cases are left out, but the figures still include them."""
    summary = tx.scalar(sa.select(runs.c.summary).filter_by(id=number)) if number < 2**31 else None
    if summary is None:
        raise NotFound(f"There is no run {number}.", hint="`goldsift runs list` shows them.")
    results = sa.select(run_cases.c.result).filter_by(run_id=number).order_by(run_cases.c.id)
    cases = tuple(map(CaseResult.model_validate, tx.scalars(results)))
    return RunReport(**dict(RunSummary.model_validate(summary)), cases=cases)


def link_failures(tx: Transaction, number: int, made_from: Mapping[str, CaseResult]) -> None:
    """Link conversations to their failures. Each inherits its origin's user, thread and split."""
    origins = provenance_of(tx, filter(None, (case.conversation for case in made_from.values())))
    for conversation_id, case in made_from.items():
        row = {"conversation_id": conversation_id, "run_id": number, "case_id": case.id}
        tx.execute(run_failures.insert(), row | {"origin_id": case.conversation})
        if origin := origins.get(case.conversation or ""):
            inherited = origin.model_dump(include={"subject_hash", "thread_hash", "split"})
            tx.execute(conversations.update().filter_by(id=conversation_id).values(inherited))
