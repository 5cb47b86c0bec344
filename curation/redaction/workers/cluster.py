"""A Dask cluster as an executor that is fit for unredacted text.

Dask names a task by a hash of its arguments, and logs the start of any message that it cannot
unpickle. So a task here has a random name, and is only ever `pickle.loads` of some bytes, which
every scheduler can read. Dask spills results but never arguments, and the results are redacted.
"""

import asyncio
import logging
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

from curation.errors import GoldsiftError, Unavailable
from curation.model.conversation import RawConversation
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.workers.cluster_worker import Fingerprint, fingerprint, run_checked
from curation.redaction.workers.parallel import Result, redact_all

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_FIRST_WORKER = 10
# Time for the cluster to restart workers that died.
SECONDS_TO_RECOVER = 30

_POLL_SECONDS = 0.5
# Results are taken in order, so a thread needs batches to go on with behind a slow one.
_BATCHES_A_THREAD = 4
# The minimum shows an autoscaling cluster a backlog. The maximum limits our memory use.
_MIN_IN_FLIGHT, _MAX_IN_FLIGHT = 16, 1024


@contextmanager
def connected(address: str, settings: RedactionSettings) -> Iterator["Cluster"]:
    """Connect to a cluster, and check every worker before any text is sent."""
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise Unavailable("--scheduler needs Dask: pip install 'goldsift[dask]'") from None
    with _quietly():
        client = _client(address)
        try:
            cluster = Cluster(client, address, fingerprint(settings.model_folder))
            cluster.check_workers()
            yield cluster
        finally:
            with suppress(OSError):
                client.close(timeout=SECONDS_TO_CONNECT)


class Cluster(Executor):
    """A Dask executor whose futures raise `Unavailable` where Dask's would wait for ever."""

    def __init__(self, client: Any, address: str, expected: Fingerprint) -> None:
        self._client = client
        self._address, self._expected = address, expected
        self._threads: dict[str, int] = {}
        self._polled_at = self._empty_since = time.monotonic()

    def redact_all(
        self, raws: Iterable[RawConversation], settings: RedactionSettings
    ) -> Iterator[Result]:
        return redact_all(raws, settings, executor=self, in_flight=self.in_flight)

    def in_flight(self) -> int:
        """The number of batches to keep in flight, which follows the cluster's size."""
        wanted = _BATCHES_A_THREAD * sum(self._threads.values())
        return min(max(wanted, _MIN_IN_FLIGHT), _MAX_IN_FLIGHT)

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        return self._send(pickle.dumps((function, arguments)))

    def check_workers(self) -> None:
        """Check the present workers. One that joins later is checked with each batch."""
        deadline = time.monotonic() + SECONDS_FOR_A_FIRST_WORKER
        while not self._poll():
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"The scheduler at {self._address} has no workers. "
                    f"Start some: `dask worker {self._address} --nthreads 1 --nworkers N`."
                )
            time.sleep(_POLL_SECONDS)
        nothing = pickle.dumps((bool, ()))
        answers = [
            self._send(nothing, workers=[worker], allow_other_workers=True)
            for worker in self._threads
        ]
        for answer in answers:
            answer.result()

    def _send(self, call: bytes, **placing: object) -> "_Sent":
        from distributed.client import ClosedClientError

        client, task = self._client, pickle.dumps(_Call(self._expected, call))
        try:
            sent = client.submit(pickle.loads, task, key=f"goldsift-{uuid4().hex}", **placing)
        except ClosedClientError:
            raise self._lost() from None

        # Not `get_executor`, whose future never ends if fetching a finished result fails.
        async def fetch() -> Any:
            return await client.gather(sent, asynchronous=True)

        fetched = asyncio.run_coroutine_threadsafe(fetch(), client.loop.asyncio_loop)
        return _Sent(fetched, self._result_of)

    def _result_of(self, future: Future[bytes]) -> Any:
        self._watch()
        while not wait([future], _POLL_SECONDS).done:
            self._watch()
        try:
            return pickle.loads(future.result())
        except Exception as error:
            raise self._explained(error) from None

    def _watch(self) -> None:
        if time.monotonic() - self._polled_at < _POLL_SECONDS:
            return
        if not self._poll() and self._polled_at - self._empty_since > SECONDS_TO_RECOVER:
            raise Unavailable(
                "Every worker has stopped, perhaps for lack of memory. Start them again."
            )

    def _poll(self) -> bool:
        """Refresh the list of workers, and return whether there are any."""
        if self._client.status != "running":
            raise self._lost()
        had_workers = bool(self._threads)
        try:
            self._threads = self._client.nthreads(callback_timeout=SECONDS_TO_RECOVER)
        except (OSError, RuntimeError, CancelledError):
            raise self._lost() from None
        self._polled_at = time.monotonic()
        if had_workers:  # The last poll may be minutes ago, while the logs were read.
            self._empty_since = self._polled_at
        return bool(self._threads)

    def _explained(self, error: Exception) -> GoldsiftError:
        from distributed import KilledWorker

        if isinstance(error, GoldsiftError):
            return Unavailable(str(error))
        if isinstance(error, CancelledError | OSError):
            return self._lost()
        if isinstance(error, KilledWorker):
            return Unavailable(
                "Every worker that tried one batch died, perhaps for lack of memory. Give the "
                "workers more, or take the conversation that kills them out of the log."
            )
        return Unavailable(
            f"A worker lacks Goldsift {self._expected['Goldsift']} or one of its libraries "
            f"({type(error).__name__}). Install it on every worker, and restart them."
        )

    def _lost(self) -> Unavailable:
        return Unavailable(f"The scheduler at {self._address} has stopped. Start it again.")


class _Call:
    """A task that calls `run_checked` when it is unpickled."""

    def __init__(self, expected: Fingerprint, call: bytes) -> None:
        self._arguments = expected, call

    def __reduce__(self) -> tuple[Callable[..., bytes], tuple[Fingerprint, bytes]]:
        return run_checked, self._arguments


class _Sent(Future[Any]):
    def __init__(self, future: Future[bytes], result_of: Callable[[Future[bytes]], Any]) -> None:
        super().__init__()
        self._future, self._result_of = future, result_of

    def result(self, timeout: float | None = None) -> Any:
        return self._result_of(self._future)

    def cancel(self) -> bool:
        return self._future.cancel()


def _client(address: str) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except Exception as error:  # Addresses, sockets and TLS each raise their own.
        raise Unavailable(
            f"No Dask scheduler answers at '{address}' ({error}). Give the address that "
            "`dask scheduler` printed, such as tcp://HOST:8786. For tls://, name the certificates "
            "in Dask's configuration."
        ) from None


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence Dask's client, which logs tracebacks for faults that we report ourselves."""
    loggers = [logging.getLogger(name) for name in ("distributed", "tornado", "asyncio")]
    before = [(logger, logger.level) for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in before:
            logger.setLevel(level)
