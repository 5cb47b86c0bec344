"""Worker processes that handle unredacted logs in parallel."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager

from curation.errors import Unavailable


def usable_cores() -> int:
    """Return how many workers may run. With 1, the caller does the work in its own process."""
    # A spawned worker first runs `__main__` again, which in a server's thread is the page itself.
    if threading.current_thread() is not threading.main_thread():
        return 1
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def worker_pool(workers: int) -> Iterator[Executor]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield pool
    except BrokenExecutor:
        raise Unavailable(
            "A worker stopped, perhaps for lack of memory. Run the command again. In a script of "
            'your own, put the call under `if __name__ == "__main__":`.'
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    if hasattr(os, "nice"):
        os.nice(10)  # Reviewers on this machine go first. The parent keeps its priority.
    # The parent handles Ctrl-C. No worker may outlive it with raw text in memory.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_stop_with_parent, daemon=True).start()


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
