"""A job: long work that the server does in the background, and what is known of it."""

from datetime import datetime
from typing import Literal

from curation.model.record import Record

# `cut_off` is never stored. It is a job that should be running, and whose process is gone.
JobState = Literal["running", "cut_off", "done", "failed", "cancelled"]


class Upload(Record):
    """Recognises a job's files when they come again, and holds neither their names nor text."""

    files: int
    size: int
    digest: str


class JobProgress(Record):
    """How far a job has come.

    `errors` counts the items that failed, and `examples` describes the first few. `silent_seconds`
    is how long another server has kept the job waiting. `kept` says what stays if it stops here.
    """

    stage: str = "Starting"
    done: int = 0
    total: int | None = None
    errors: int = 0
    latest_error: str = ""
    examples: tuple[str, ...] = ()
    silent_seconds: int = 0
    kept: str = ""


class JobEnd(Record):
    """How a job ended. One that is `done` but not `complete` has left some of its work.

    `left_out` names the worksheets and the fields whose text did not reach what it stored.
    """

    state: Literal["done", "failed", "cancelled"] = "done"
    message: str
    complete: bool = True
    left_out: tuple[str, ...] = ()


class Job(Record):
    """`about` names the queue and the judge that it concerns. `run` changes when it is resumed."""

    id: int
    kind: str
    title: str
    about: dict[str, str]
    started_by: str
    started_at: datetime
    upload: Upload | None
    run: str
    seen_at: datetime
    state: JobState
    cancelling: bool
    resumable: bool
    progress: JobProgress
    end: JobEnd | None
