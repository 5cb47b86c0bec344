"""Short ways to start a job, wait for it, and cut it off."""

import threading
import time
from contextlib import contextmanager
from unittest.mock import patch

from curation.logs.files.locations import InputFile
from curation.model.queue import QueuePlan
from curation.model.sampling import SamplePlan, Size
from curation.workspace.jobs import JudgeTask, NewQueueTask, list_jobs, start_job
from curation.workspace.jobs.liveness import DEAD_AFTER
from curation.workspace.jobs.runner import JobRun
from curation.workspace.judges import RunOptions
from tests.sampling.chat_logs import jsonl

PATIENCE = 120
JUDGING = JudgeTask(judge="j", queue="q", options=RunOptions(concurrency=1, retries=0))


def upload(records, name="log.jsonl"):
    return [InputFile.in_memory(name, records if isinstance(records, bytes) else jsonl(records))]


def new_queue(name="week", size=3, reading=None, **plan):
    plan = SamplePlan(size=Size.parse(size), **plan)
    return NewQueueTask(queue=QueuePlan(name=name), plan=plan, reading=reading)


def finished(context, task, files=()):
    return start_job(context, task, files, wait=PATIENCE)


def until(context, condition):
    """The newest job, once it meets the condition."""
    deadline = time.monotonic() + PATIENCE
    while not condition(job := list_jobs(context)[0]):
        assert time.monotonic() < deadline, job
        time.sleep(0.01)
    return job


def join_jobs():
    for thread in threading.enumerate():
        if thread.name == "job":
            thread.join(PATIENCE)


def cut_off(context, task, files=()):
    """A job whose process died, on another machine, before it had done anything."""
    with patch.object(JobRun, "start", lambda run, wait: run.lock.remove()):
        start_job(context, task, files)
    context.now.advance(seconds=DEAD_AFTER.total_seconds())
    return list_jobs(context)[0]


@contextmanager
def held_at(stage, done):
    """Holds a job at this point until the block ends. What it yields waits for that point."""
    reached, released, report = threading.Event(), threading.Event(), JobRun.report

    def held(run, *progress):
        if progress[:2] == (stage, done) and not reached.is_set():
            reached.set()
            released.wait(PATIENCE)
            with run._context.database.reading() as tx:
                run._why_stop = run._reason_to_stop(tx)
        report(run, *progress)

    with patch.object(JobRun, "report", held):
        yield lambda: reached.wait(PATIENCE)
        released.set()
        join_jobs()
