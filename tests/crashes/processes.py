"""Real processes that start quickly, and can be killed at a chosen step of their work."""

import multiprocessing
import os
import pkgutil
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import psutil
import sqlalchemy as sa

GOLDSIFT = "curation.cli.main:main"
POISON = "a conversation that kills its worker"
# For a long run: GOLDSIFT_CRASH_ROUNDS=100 pytest tests/crashes
ROUNDS = int(os.environ.get("GOLDSIFT_CRASH_ROUNDS", 2))

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.crashes.warm"])


class Process:
    """Runs `main` on these arguments, after each of `prepare`, and keeps its output in `folder`."""

    def __init__(self, folder, main, *arguments, prepare=(), environment=None):
        self.output = Path(mkdtemp(prefix="process-", dir=folder))
        for name in ("out", "err"):
            (self.output / name).touch()
        environment = dict(os.environ) | (environment or {})
        arguments = [str(each) for each in arguments]
        self._process = _FORKS.Process(
            target=_run, args=[main, arguments, prepare, environment, self.output]
        )
        self._process.start()
        self.pid = self._process.pid

    @property
    def out(self):
        return (self.output / "out").read_text()

    @property
    def err(self):
        return (self.output / "err").read_text()

    @property
    def code(self):
        return self._process.exitcode

    def wait(self):
        self._process.join(300)
        if self.code is None:
            self.kill()
            raise AssertionError(f"It hung. {self.err}")
        return self

    def kill(self):
        self._process.kill()
        self._process.join()

    def descendants(self):
        """They stay in its session, even once it is dead."""
        found = []
        for each in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                is_alive = each.status() != psutil.STATUS_ZOMBIE
                if os.getsid(each.pid) == self.pid and each.pid != self.pid and is_alive:
                    found.append(each)
        return found


def _run(main, arguments, prepare, environment, output):
    os.setsid()
    os.environ.clear()
    os.environ.update(environment | {"TMPDIR": str(output)})
    sys.modules["tempfile"].tempdir = None
    for descriptor, name in [(1, "out"), (2, "err")]:
        os.dup2(os.open(output / name, os.O_WRONLY | os.O_APPEND), descriptor)
    sys.argv[1:] = arguments
    for step in prepare:
        step()
    pkgutil.resolve_name(main)()


def print_to(log):
    """Both streams go on in this file, which a later process may go on with in turn."""
    for descriptor in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), descriptor)


@dataclass(frozen=True)
class Steps:
    """Prints each step that changes a record or a file. Signal 9 comes `delay` after one of them.

    The delay lets it land inside a commit, a write or a redaction too, and not only between them.
    """

    fatal: int | None = None
    delay: float = 0

    def __call__(self):
        numbers, fsync = count(), os.fsync

        def step(name):
            os.write(2, f"step {name}\n".encode())
            if next(numbers) == self.fatal:
                dying = threading.Timer(self.delay, os.kill, [os.getpid(), signal.SIGKILL])
                dying.start() if self.delay else dying.run()

        def statement(_connection, _cursor, sql, *_):
            if (verb := sql.split()[0].upper()) in ("INSERT", "UPDATE", "DELETE", "VACUUM"):
                step(verb)

        def file_event(event, _arguments):
            if event in ("os.mkdir", "os.rename", "shutil.rmtree"):
                step(event)

        sa.event.listen(sa.Engine, "before_cursor_execute", statement)
        sa.event.listen(sa.Engine, "commit", lambda _: step("COMMIT"))
        sys.addaudithook(file_event)
        os.fsync = lambda descriptor: (step("fsync"), fsync(descriptor))[1]


def steps_of(process):
    lines = process.err.splitlines()
    return [line.removeprefix("step ") for line in lines if line.startswith("step ")]


def small_batches():
    """So that a short log is redacted in many batches and stored in many writes."""
    from curation.redaction.workers import parallel
    from curation.workspace.conversations import ingest

    parallel.BATCH_CONVERSATIONS = 4
    parallel.FEW_BATCHES = 1000
    ingest.Ingestion.take.__defaults__ = (15_000,)


def two_workers():
    from curation.redaction.workers import parallel

    small_batches()
    parallel.FEW_BATCHES, parallel.usable_cores = 1, lambda: 2


def rig_dask_worker():
    """It keeps what it spills, for the test to search, and dies of the poison."""
    import zict

    from curation.redaction.redactor import Redactor

    def redact_many(self, raws, redact=Redactor.redact_many):
        if any(raw.messages[0].content == POISON for raw in raws):
            os.kill(os.getpid(), signal.SIGKILL)
        return redact(self, raws)

    zict.File.__delitem__ = lambda self, key: self.filenames.pop(key)
    Redactor.redact_many = redact_many


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen."
        time.sleep(0.02)
    return found


def bytes_under(*folders):
    files = (each for folder in folders for each in folder.rglob("*") if each.is_file())
    return b"".join(each.read_bytes() for each in files)
