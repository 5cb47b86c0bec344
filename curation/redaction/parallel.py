"""Redact a stream of conversations in order, on all cores once it proves long."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from functools import lru_cache
from itertools import chain, islice

from curation.logs.workers import usable_cores, worker_pool
from curation.model.conversation import RawConversation, RedactedConversation, Rejection
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.fields import texts_of
from curation.redaction.redactor import Redactor

Result = RedactedConversation | Rejection
_Batch = list[RawConversation]

_BATCH_CHARACTERS = 250_000
_BATCH_CONVERSATIONS = 200
# A worker takes about as long to start as this many batches take to redact.
_FEW_BATCHES = 8
_LEAST_IN_FLIGHT = 64


def redact_all(
    raws: Iterable[RawConversation],
    settings: RedactionSettings,
    *,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """One result for each conversation, in order. Only a few batches are in memory at a time.

    Bad settings and a missing model are raised by this call, before anything is read.
    """
    return _results(_batches(raws), Redactor(settings), executor)


def _results(
    batches: Iterator[_Batch], redactor: Redactor, executor: Executor | None
) -> Iterator[Result]:
    if executor:
        yield from _shared_out(batches, redactor.settings, executor, _LEAST_IN_FLIGHT)
        return
    first, cores = list(islice(batches, _FEW_BATCHES + 1)), usable_cores()
    if len(first) <= _FEW_BATCHES or cores == 1:
        for batch in chain(first, batches):
            yield from redactor.redact_many(batch)
        return
    with worker_pool(cores) as pool:
        yield from _shared_out(chain(first, batches), redactor.settings, pool, 2 * cores)


def _shared_out(
    batches: Iterator[_Batch], settings: RedactionSettings, executor: Executor, in_flight: int
) -> Iterator[Result]:
    waiting: deque[Future[list[Result]]] = deque()
    try:
        for batch in batches:
            waiting.append(executor.submit(redact_batch, batch, settings.model_dump_json()))
            if len(waiting) >= in_flight:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


def redact_batch(batch: _Batch, settings_json: str) -> list[Result]:
    """What a worker runs. It needs no set-up, so any executor will do."""
    return _workers_redactor(settings_json).redact_many(batch)


@lru_cache(maxsize=1)
def _workers_redactor(settings_json: str) -> Redactor:
    return Redactor(RedactionSettings.model_validate_json(settings_json))


def _batches(raws: Iterable[RawConversation]) -> Iterator[_Batch]:
    batch: _Batch = []
    size = 0
    for raw in raws:
        batch.append(raw)
        size += sum(len(text.text) for text in texts_of(raw))
        if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_CONVERSATIONS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
