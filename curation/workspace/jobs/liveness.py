"""Tells a job that another process is running from one whose process has died.

A run locks an empty file, and the system releases that lock when the process dies. Where the file
cannot be seen, as from another machine, the run's last sign of life in the database decides.
"""

import os
import sys
import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from curation.model.digests import digest_of
from curation.model.job import Job
from curation.workspace.core.context import Context

if sys.platform != "win32":
    import fcntl

DEAD_AFTER = timedelta(seconds=30)


class RunLock:
    def __init__(self, context: Context, run: str) -> None:
        # The folder is in the name, so that a restored copy does not see the original's runs.
        name = digest_of([str(context.folder), run])[:32]
        self._file = Path(tempfile.gettempdir()) / f"goldsift-job-{name}.lock"
        self._descriptor: int | None = None

    def take(self) -> None:
        if sys.platform != "win32":
            try:
                self._descriptor = os.open(self._file, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o600)
                fcntl.flock(self._descriptor, fcntl.LOCK_EX)
            except OSError:
                self.remove()

    def remove(self) -> None:
        # The file goes first, or it would for a moment look like that of a dead process.
        with suppress(OSError):
            self._file.unlink()
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def is_held(self) -> bool | None:
        """Say whether the run's process lives, or return None if that cannot be seen from here."""
        if sys.platform == "win32":
            return None
        try:
            with self._file.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return False if os.fstat(file.fileno()).st_nlink else None
        except BlockingIOError:
            return True
        except OSError:
            return None


def as_it_is(context: Context, job: Job) -> Job:
    """Return the job, in the state `cut_off` if it should be running and is not."""
    if job.state != "running":
        return job
    lives = RunLock(context, job.run).is_held()
    if lives is None:
        lives = context.now() - job.seen_at < DEAD_AFTER
    return job if lives else job.model_copy(update={"state": "cut_off"})
