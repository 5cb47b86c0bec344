"""Jobs. The run that holds a job writes its progress and its end, and no other run can."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import JsonValue

from curation.model.job import Job, JobEnd, JobProgress, Upload
from curation.store.db.schema import Transaction, UtcTime, table_with_id

# `task` holds the settings for resuming, until the job ends. `conversation_id` is the conversation
# that they name, so that erasure takes the job too. `seen_at` is the run's last sign of life.
jobs = table_with_id(
    "jobs",
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("about", sa.JSON, nullable=False),
    sa.Column("started_by", sa.Text, nullable=False),
    sa.Column("started_at", UtcTime, nullable=False),
    sa.Column("request_hash", sa.Text, nullable=False),
    sa.Column("claim_hash", sa.Text, nullable=False),
    sa.Column("task", sa.JSON(none_as_null=True)),
    sa.Column("conversation_id", sa.Text),
    sa.Column("upload", sa.JSON(none_as_null=True)),
    sa.Column("run", sa.Text, nullable=False),
    sa.Column("seen_at", UtcTime, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("cancelling", sa.Boolean, nullable=False),
    sa.Column("progress", sa.JSON, nullable=False),
    sa.Column("ending", sa.JSON(none_as_null=True)),
    # A page that still shows a deleted job must not act on a new one with its number.
    sqlite_autoincrement=True,
)

_IS_RUNNING = jobs.c.state == "running"


def add_job(
    tx: Transaction,
    *,
    run: str,
    by: str,
    at: datetime,
    progress: JobProgress,
    upload: Upload | None,
    **described: object,
) -> int:
    row = described | _fresh_run(run, progress, at) | {"started_by": by, "started_at": at}
    insert = jobs.insert().values(**row, upload=upload and upload.model_dump())
    number: int = tx.execute(insert.returning(jobs.c.id)).scalar_one()
    return number


def take_over(tx: Transaction, number: int, run: str, progress: JobProgress, at: datetime) -> None:
    tx.execute(jobs.update().filter_by(id=number).values(_fresh_run(run, progress, at)))


def jobs_with(tx: Transaction, **values: object) -> list[Job]:
    """List the jobs that have these values in their columns, newest first."""
    query = sa.select(jobs).filter_by(**values).order_by(jobs.c.id.desc())
    return [_job(row) for row in tx.execute(query)]


def task_of(tx: Transaction, number: int) -> JsonValue:
    task: JsonValue = tx.scalar(sa.select(jobs.c.task).filter_by(id=number))
    return task


def note_progress(tx: Transaction, run: str, progress: JobProgress, at: datetime) -> None:
    update = jobs.update().filter_by(run=run).where(_IS_RUNNING)
    tx.execute(update.values(progress=progress.model_dump(mode="json"), seen_at=at))


def note_cancelling(tx: Transaction, number: int) -> None:
    tx.execute(jobs.update().filter_by(id=number).values(cancelling=True))


def end_job(tx: Transaction, run: str, progress: JobProgress, end: JobEnd, at: datetime) -> None:
    note_progress(tx, run, progress, at)
    update = jobs.update().filter_by(run=run).where(_IS_RUNNING)
    tx.execute(update.values(state=end.state, ending=end.model_dump(), task=None))


def delete_job(tx: Transaction, number: int) -> None:
    tx.execute(jobs.delete().filter_by(id=number))


def delete_jobs_unseen_since(tx: Transaction, time: datetime) -> None:
    tx.execute(jobs.delete().where(jobs.c.seen_at < time))


def _fresh_run(run: str, progress: JobProgress, at: datetime) -> dict[str, Any]:
    state = {"state": "running", "cancelling": False, "progress": progress.model_dump(mode="json")}
    return state | {"run": run, "seen_at": at}


def _job(row: sa.Row[Any]) -> Job:
    fields = {name: value for name, value in row._asdict().items() if name in Job.model_fields}
    return Job(**fields, resumable=row.task is not None, end=row.ending)
