"""Lists a person's jobs, and cancels or dismisses one."""

from datetime import timedelta

from curation.errors import Conflict, NotFound
from curation.model.job import Job
from curation.store.access.people import recorded_name
from curation.store.db.schema import Transaction
from curation.store.jobs import delete_job, jobs_with, note_cancelling
from curation.store.queues.records import present_name
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs
from curation.workspace.jobs.liveness import RunLock, as_it_is

# Long enough that the result of a job started on a Friday is there on Monday.
SHOWN_FOR = timedelta(days=4)


@needs("reporter")
def list_jobs(context: Context) -> list[Job]:
    """List this person's running, cut-off and recently ended jobs, newest first."""
    since = context.now() - SHOWN_FOR
    with context.database.reading() as tx:
        own = jobs_with(tx, started_by=recorded_name(tx, context.actor.name))
        shown = [_renamed(tx, job) for job in own if job.end is None or job.seen_at >= since]
    return [as_it_is(context, job) for job in shown]


def _renamed(tx: Transaction, job: Job) -> Job:
    """Give the job's queues their present names. A title that names a queue ends with it."""
    now = {key: present_name(tx, job.about[key]) for key in ("queue", "pool") if key in job.about}
    title = job.title
    if "queue" in now and title.endswith(quoted := f"'{job.about['queue']}'"):
        title = f"{title.removesuffix(quoted)}'{now['queue']}'"
    return job.model_copy(update={"about": job.about | now, "title": title})


@needs("curator")
def cancel_job(context: Context, number: int) -> None:
    """Ask a job to stop, in whichever process it runs. One that has just ended keeps its result."""
    with context.database.writing() as tx:
        job = own_job(context, tx, number)
        if job.state == "running" and not job.cancelling:
            note_cancelling(tx, number)
            record_event(context, tx, "job.cancelled", job.title)


@needs("reporter")
def dismiss_job(context: Context, number: int) -> None:
    """Delete the record of a job that is not running. What the job stored stays."""
    with context.database.writing() as tx:
        for job in jobs_with(tx, id=number, started_by=recorded_name(tx, context.actor.name)):
            if as_it_is(context, job).state == "running":
                raise Conflict("This job is running. Cancel it first.")
            delete_job(tx, number)
            RunLock(context, job.run).remove()


def own_job(context: Context, tx: Transaction, number: int) -> Job:
    for job in jobs_with(tx, id=number, started_by=recorded_name(tx, context.actor.name)):
        return as_it_is(context, job)
    raise NotFound("You have no such job. It may have been dismissed.")
