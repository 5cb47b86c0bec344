"""Runs one job in a thread, while a second thread stores its progress and watches for Cancel."""

import logging
import secrets
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from threading import Event, Thread
from typing import Any

from curation.errors import GoldsiftError, Unavailable
from curation.logs.files.locations import InputFile
from curation.model.job import JobEnd, JobProgress
from curation.store.access.accounts import account_named
from curation.store.db.schema import Transaction
from curation.store.jobs import end_job, jobs_with, note_progress
from curation.workspace.core.context import Context
from curation.workspace.jobs.liveness import RunLock
from curation.workspace.jobs.task import Task

_LOOK_SECONDS = 0.4
_SIGN_OF_LIFE_SECONDS = 5
_MOST_EXAMPLES = 20
_UNEXPECTED = "Something went wrong in Goldsift itself. Try again, and tell an admin if it repeats."


class Stopped(BaseException):
    """Unwinds a job's use case as Ctrl+C would, past every handler of ordinary errors."""


class JobRun:
    """One run of a job, and what its task reports to. `files` is the upload, held in memory only.

    A task keeps `kept` up to date with what exactly would stay if it were cancelled now.
    """

    def __init__(self, context: Context, task: Task, files: Sequence[InputFile]) -> None:
        self.name, self.files = secrets.token_hex(16), files
        self.lock = RunLock(context, self.name)
        self.progress = JobProgress(kept=task.kept())
        self.kept = task.kept()
        self._context, self._task = context, task
        self._why_stop: str | None = None
        self._over = Event()

    def start(self, wait: float) -> None:
        """Start the threads, and wait up to `wait` seconds for the job to end."""
        worker = Thread(target=self._work, name="job", daemon=True)
        worker.start()
        Thread(target=self._watch, name="job watcher", daemon=True).start()
        worker.join(wait)

    def report(self, stage: str, done: int, total: int | None) -> None:
        """Note progress, and stop here if the job was cancelled."""
        self.note(stage=stage, done=done, total=total)
        if self._why_stop:
            raise Stopped

    def note(self, **progress: Any) -> None:
        self.progress = self.progress.model_copy(update=progress)

    def count_error(self, cause: str) -> None:
        """Count an item that failed. The cause is stored, so it may quote nothing."""
        examples = self.progress.examples
        if len(examples) < _MOST_EXAMPLES and cause not in examples:
            examples += (cause,)
        self.note(errors=self.progress.errors + 1, latest_error=cause, examples=examples)

    def end_within(self, tx: Transaction, end: JobEnd) -> None:
        """End the job in the write that completes its work, so that no crash can part the two."""
        if why := self._reason_to_stop(tx):
            self._why_stop = why
            raise Stopped
        end_job(tx, self.name, self.progress, end, self._context.now())

    def _work(self) -> None:
        try:
            end = self._outcome()
            # If this cannot be written, the job shows as cut off, which is then the truth.
            with suppress(Unavailable), self._context.database.writing() as tx:
                end_job(tx, self.name, self.progress, end, self._context.now())
        finally:
            self.files = ()
            self._over.set()
            self.lock.remove()

    def _outcome(self) -> JobEnd:
        try:
            return self._task.run(self._context, self)
        except Stopped:
            return JobEnd(state="cancelled", message=f"{self._why_stop} {self.kept}")
        except GoldsiftError as error:
            cause = str(error)
        except Exception as error:
            # The error's own message may quote a log.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger(__name__).error("A job failed.\n%s%s", frames, type(error).__name__)
            cause = _UNEXPECTED
        kept = f" {self._task.kept()}" if self.progress.done else ""
        return JobEnd(state="failed", message=cause + kept)

    def _watch(self) -> None:
        database, stored, stored_at = self._context.database, self.progress, time.monotonic()
        while not self._over.wait(_LOOK_SECONDS):
            # A long write elsewhere only delays the progress, and must not delay Cancel.
            with suppress(Unavailable):
                with database.reading() as tx:
                    self._why_stop = self._why_stop or self._reason_to_stop(tx)
                progress = self.progress
                if progress != stored or time.monotonic() - stored_at >= _SIGN_OF_LIFE_SECONDS:
                    with database.writing(_LOOK_SECONDS) as tx:
                        note_progress(tx, self.name, progress, self._context.now())
                    stored, stored_at = progress, time.monotonic()

    def _reason_to_stop(self, tx: Transaction) -> str | None:
        # The job is no longer this run's if it was erased, or resumed by another process.
        if all(job.cancelling for job in jobs_with(tx, run=self.name)):
            return "Cancelled."
        actor = self._context.actor
        account = account_named(tx, actor.name) if actor.signed_in else None
        if account and (account.disabled or not account.actor.holds(self._task.role)):
            return "Stopped, because your account may no longer do this."
        return None
